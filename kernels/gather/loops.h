// The interface between the gather and embedding bag kernels and their SIMD inner loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/simd/dispatch.h"

namespace ingot::kernels::gather {

// The arguments for accumulating one table row into the running `totals` of an embedding bag.
struct BagRow {
  const std::byte* elements = nullptr;
  std::uint32_t width = 0;
  float weight = 1;
  bool takes_maximum = false;
  float* totals = nullptr;
};

struct Loops {
  // Copies the rows that start at the byte `offsets` in `table` to consecutive rows of `output`.
  void (*copy_rows)(const std::byte* table, std::span<const std::uint32_t> offsets,
                    std::size_t row_bytes, std::byte* output);
  void (*take_float32_row)(const BagRow& row);
  void (*take_float16_row)(const BagRow& row);
};
INGOT_VARIANTS(Loops, loops_for)

}  // namespace ingot::kernels::gather
