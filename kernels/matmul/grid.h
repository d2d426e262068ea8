// What the float32 and int8 products share: their footprint and their tiles.
#pragma once

#include "kernels/entry/entry.h"
#include "kernels/layout/packing.h"
#include "kernels/layout/walk.h"
#include "kernels/matmul/cuts.h"
#include "kernels/matmul/matmul_generated.h"

namespace ingot::kernels::matmul {

// Fills in A, B, the bias and C.
bool measure_product(const fb::Matmul& p, std::uint8_t element_bytes, Footprint& footprint);

// A block of one matrix of C, with the offsets of the three matrices in their operands.
struct Tile {
  std::size_t a;
  std::size_t b;
  std::size_t b_end;  // Of the next matrix, if that follows it.
  std::size_t c;
  Range rows;
  Range columns;
};

std::uint32_t count_tiles(const fb::Matmul& p, Isa isa);

struct Grid {
  explicit Grid(const fb::Matmul& p, Isa isa = Isa::kPortable);

  // As `Cuts::take`.
  Tile take(Range& tiles) const;

  std::uint32_t m;
  std::uint32_t n;
  std::uint32_t k;
  Layout b;
  Axes batch;
  Cuts cuts;
};

}  // namespace ingot::kernels::matmul
