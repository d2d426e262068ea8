// Computes indices into a packed matrix, so that any kernel can read weights that were packed for
// any target.
#pragma once

#include <ingot/kernel.h>

#include <cstddef>
#include <cstdint>

#include "base/rounding.h"

namespace ingot {

// The layout of a matrix with `rows` rows, packed as `fb::Packing` describes. Element (k, n) is at
// index `row(k) + column(n)`.
struct Layout {
  std::uint32_t rows = 0;
  std::uint32_t width = 1;
  std::uint32_t depth_log2 = 0;

  constexpr bool is_valid() const {
    return width >= 1 && depth_log2 <= 6 && rows <= kMaxRegionBytes;
  }
  constexpr std::uint32_t depth() const { return 1U << depth_log2; }
  constexpr std::uint32_t padded_rows() const { return (rows + depth() - 1) & ~(depth() - 1); }
  Count elements(std::uint32_t columns) const {
    return Count(divide_up(columns, width)) * width * padded_rows();
  }
  // Returns the number of stored elements, including padding. Unlike `elements`, this does not
  // guard against overflow, so the matrix must be known to fit in memory.
  constexpr std::size_t size(std::uint32_t columns) const {
    return std::size_t{padded_rows()} * round_up(columns, width);
  }

  constexpr std::size_t row(std::uint32_t k) const {
    const std::uint32_t in_group = k & (depth() - 1);
    return std::size_t{k - in_group} * width + in_group;
  }
  constexpr std::size_t column(std::uint32_t n) const {
    const std::uint32_t in_panel = n % width;
    return std::size_t{n - in_panel} * padded_rows() + (in_panel << depth_log2);
  }
};

}  // namespace ingot
