// The arithmetic of bilinear interpolation, as templates that work on single numbers or on vectors.
// In each `blend`, `a` and `b` are the top left and top right neighbours, and `c` and `d` are the
// bottom left and bottom right ones. `right` is the weight of `b` and `d`.
#pragma once

#include "kernels/math/float_math.h"
#include "kernels/resize/loops.h"

namespace ingot::kernels::resize::INGOT_ISA {

struct FloatRule {
  using Element = float;
  using Wide = float;

  template <typename F>
  static F blend(const Row& row, float right, F a, F b, F c, F d) {
    const float up = 1 - row.down;
    const float left = 1 - right;
    return a * up * left + c * row.down * left + b * up * right + d * row.down * right;
  }
};

struct Int8Rule {
  using Element = std::int8_t;
  using Wide = std::int32_t;

  template <typename I>
  static I blend(const Row& row, float right, I a, I b, I c, I d) {
    using namespace simd::INGOT_ISA;
    const std::int32_t zero = row.input_zero_point;
    const auto real = FloatRule::blend(row, right, to_float(a - zero), to_float(b - zero),
                                       to_float(c - zero), to_float(d - zero)) *
                      row.scale;
    I rounded = round_small(real);
    if (row.rounds_half_up) {
      const auto raised = real + 0.5F;
      rounded = round_small(raised);
      // Subtract 1 if `raised` was rounded up, which gives its floor.
      rounded = rounded + (bits_of(raised - to_float(rounded)) >> 31);
    }
    return at_most(at_least(rounded + row.output_zero_point, I(INT8_MIN)), I(INT8_MAX));
  }
};

struct FixedRule {
  using Element = std::int8_t;
  using Wide = std::int32_t;

  template <typename I>
  static I blend(const Row& row, float right, I a, I b, I c, I d) {
    using namespace simd::INGOT_ISA;
    const auto across = static_cast<std::int32_t>(right * 1024);
    const auto down = static_cast<std::int32_t>(row.down * 1024);
    const I top = (a << 10) + multiply_short(b - a, I(across));
    const I bottom = (c << 10) + multiply_short(d - c, I(across));
    const I total = (top << 10) + (bottom - top) * down;
    const I rounded = (total + (total >> 31) + (1 << 19)) >> 20;
    return at_most(at_least(rounded, I(INT8_MIN)), I(INT8_MAX));
  }
};

}  // namespace ingot::kernels::resize::INGOT_ISA
