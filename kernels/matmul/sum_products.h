#pragma once

#include "kernels/layout/packing.h"

namespace ingot::kernels {

// The portable int8 sum of some rows of a column, whose inputs are consecutive from `x` on. It
// wraps. A column that is consecutive too gets a plain loop, which is all that a Cortex-M0 or M3
// has.
inline std::uint32_t sum_products(const std::int8_t* x, std::int32_t x_zero_point,
                                  const std::int8_t* column, std::int32_t zero_point,
                                  const Layout& layout, Range rows) {
  std::uint32_t sum = 0;
  if (layout.width == 1 && x_zero_point == 0 && zero_point == 0) {
    column += rows.begin;
    for (std::uint32_t i = rows.size(); i-- > 0;)
      sum += static_cast<std::uint32_t>(x[i] * column[i]);
    return sum;
  }
  for (std::uint32_t k = rows.begin; k < rows.end; ++k)
    sum += static_cast<std::uint32_t>((*x++ - x_zero_point) * (column[layout.row(k)] - zero_point));
  return sum;
}

}  // namespace ingot::kernels
