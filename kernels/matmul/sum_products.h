// The inner loop of the portable int8 matrix product and convolution.
#pragma once

#include "kernels/layout/packing.h"

namespace ingot::kernels {

// Returns the dot product of the inputs `x` with the range `rows` of one packed `column`, after
// subtracting their zero points. `x[0]` belongs to `rows.begin`, and the sum wraps on overflow. A
// contiguous column with no zero points gets a simpler loop, which is the only fast path on a
// Cortex-M0 or M3.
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
