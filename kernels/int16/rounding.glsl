// The GLSL version of rounding.h.
#include "kernels/glsl/int64.glsl"
#include "kernels/glsl/requantize.glsl"
#include "kernels/glsl/results.glsl"

const uint kTwice = 0, kHalfUp = 1, kHalfEven = 2;
FROZEN(10) uint kRounding = kTwice;
FROZEN(11) int kResultZeroPoint = 0;
FROZEN(12) int kResultMin = 0;
FROZEN(13) int kResultMax = 0;

int scale_twice(int x, int multiplier, int shift) {
  return scale_rounding_twice(ivec4(x), ivec4(multiplier), ivec4(shift)).x;
}

uvec2 shift_right_signed(uvec2 x, uint bits) {
  return is_negative(x) ? ~shift_right64(~x, bits) : shift_right64(x, bits);
}

uvec2 scale(uvec2 sum, int multiplier, int shift) {
  if (kRounding == kTwice) return widen(scale_twice(int(sum.x), multiplier, shift));
  const uvec2 product = multiply64(sum, widen(multiplier));
  const uint bits = clamp(shift, 1, 62) - 1;
  const uvec2 twice = shift_right_signed(product, bits);
  const bool stays_even =
      kRounding == kHalfEven && (twice.x & 2) == 0 && shift_left64(twice, bits) == product;
  return add64(shift_right_signed(twice, 1), uvec2(stays_even ? 0 : twice.x & 1, 0));
}

uvec2 limited(uvec2 scaled) {
  const uvec2 y = add64(scaled, widen(kResultZeroPoint));
  return is_less(y, widen(kResultMin)) ? widen(kResultMin) : is_less(widen(kResultMax), y) ? widen(kResultMax) : y;
}
