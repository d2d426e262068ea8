// The footprint and the tiling that the float32 and int8 matrix products share.
#pragma once

#include "kernels/entry/entry.h"
#include "kernels/layout/packing.h"
#include "kernels/layout/walk.h"
#include "kernels/matmul/cuts.h"
#include "kernels/matmul/matmul_generated.h"

namespace ingot::kernels::matmul {

// Fills in the footprint of a matrix product: the extents of A, B, the bias and C, and the work.
// Returns false if the packing or the batch axes in `p` are invalid.
bool measure_product(const fb::Matmul& p, std::uint8_t element_bytes, Footprint& footprint);

// A rectangle of one output matrix. `a`, `b` and `c` are the element offsets, within their
// operands, of the matrices of the batch that the rectangle belongs to.
struct Tile {
  std::size_t a;
  std::size_t b;
  // The limit for prefetching B. It is the end of this matrix, or the end of the next matrix if
  // that is adjacent in memory and will be used next.
  std::size_t b_end;
  std::size_t c;
  Range rows;
  Range columns;
};

std::uint32_t count_tiles(const fb::Matmul& p, Isa isa);

struct Grid {
  explicit Grid(const fb::Matmul& p, Isa isa = Isa::kPortable);

  // Removes from the front of `tiles` as many tiles as form a rectangle in one matrix, and returns
  // that rectangle with the offsets of its matrices.
  Tile take(Range& tiles) const;

  std::uint32_t m;
  std::uint32_t n;
  std::uint32_t k;
  Layout b;
  Axes batch;
  Cuts cuts;
};

}  // namespace ingot::kernels::matmul
