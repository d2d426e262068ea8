// The one index function through which any kernel can read any target's weights.
#pragma once

#include <ingot/kernel.h>

#include <cstddef>
#include <cstdint>

#include "base/rounding.h"

namespace ingot {

// A matrix of `rows` rows in the order that `fb::Packing` describes. Element (k, n) is at
// `row(k) + column(n)`.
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
  // The same for a matrix that is known to fit in memory.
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
