// The GLSL version of kernels/math/requantize.h, which requantises four accumulators at a time.
// Vulkan lets a float multiplication round in either direction, so both rounding modes are
// implemented in integer arithmetic.
#ifndef INGOT_REQUANTIZE_GLSL
#define INGOT_REQUANTIZE_GLSL
#include "kernels/glsl/operands.glsl"

FROZEN(1) bool kRoundsTwice = false;
FROZEN(2) bool kPerChannel = false;
FROZEN(3) int kZeroPoint = 0;
// The lower and upper bounds of the output, with the zero point subtracted.
FROZEN(4) int kLow = 0;
FROZEN(5) int kHigh = 0;

ivec4 with_sign(uvec4 magnitude, ivec4 signed_like) {
  return mix(ivec4(magnitude), -ivec4(magnitude), lessThan(signed_like, ivec4(0)));
}

uvec4 magnitude_of(ivec4 x) { return uvec4(with_sign(uvec4(x), x)); }

// Returns x * m / 2^31, rounded to nearest with halves rounded up.
ivec4 multiply_fraction(ivec4 x, ivec4 m) {
  ivec4 high, low;
  imulExtended(x, m, high, low);
  return (high << 1) + ivec4(((uvec4(low) >> 30) + 1) >> 1);
}

ivec4 scale_rounding_twice(ivec4 x, ivec4 multiplier, ivec4 shift) {
  const ivec4 scaled = multiply_fraction(x << clamp(shift, 0, 31), multiplier);
  const ivec4 bits = -clamp(shift, -31, 0);
  return with_sign((magnitude_of(scaled) + (uvec4(1) << bits >> 1)) >> bits, scaled);
}

// Shifts `x` right by `bits`, rounding to nearest with ties to even. `bits` must be from 0 to 31.
uvec4 shift_right_to_even(uvec4 x, ivec4 bits) {
  const uvec4 quotient = x >> bits;
  const uvec4 twice_rest = (x - (quotient << bits)) << 1;
  return quotient + uvec4(greaterThan(twice_rest + (quotient & 1), uvec4(1) << bits));
}

// Multiplies `x` by the float32 whose bits are `multiplier`, and rounds the product to an integer.
// To match the CPU it rounds three times: `x` to 24 bits, the product to 24 bits, and then to an
// integer. A subnormal multiplier is treated as a tiny normal one, since both give zero.
ivec4 scale_rounding_to_even(ivec4 x, ivec4 multiplier) {
  const ivec4 exponent = multiplier >> 23 & 0xFF;
  const uvec4 fraction = uvec4(multiplier) & 0x7FFFFF;
  const ivec4 top_bit = findMSB(magnitude_of(x) | 1);
  const uvec4 significand = shift_right_to_even(magnitude_of(x) << (31 - top_bit), ivec4(8));

  // The product is high * 2^(top_bit + exponent - 156), where `high` has 30 or 31 significant bits.
  uvec4 high, low;
  umulExtended(significand << 7, (fraction | 0x800000) << 8, high, low);
  const ivec4 excess_bits = 6 + ivec4(high >> 30);
  const uvec4 product = shift_right_to_even(high | min(low, 1), excess_bits);
  const uvec4 rounded =
      shift_right_to_even(product, clamp(156 - top_bit - exponent - excess_bits, 0, 31));

  // The product is NaN if the multiplier is NaN, and also if it is infinite and `x` is zero.
  const ivec4 nan_above = 0x7F800000 - ivec4(equal(x, ivec4(0)));
  const bvec4 is_nan = greaterThan(multiplier & 0x7FFFFFFF, nan_above);
  return mix(with_sign(min(rounded, 512), x ^ multiplier), ivec4(-512), is_nan);
}

ivec4 load_channels(uint operand, uvec4 channels) {
  if (!kPerChannel) return ivec4(load(operand, 0));
  return ivec4(load(operand, channels.x), load(operand, channels.y), load(operand, channels.z),
               load(operand, channels.w));
}

// Clamps four scaled accumulators, adds the zero point, and packs them into the bytes of one word.
uint pack_results(ivec4 scaled) {
  const uvec4 bytes = uvec4(clamp(scaled, kLow, kHigh) + kZeroPoint) & 0xFF;
  return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

// Requantises four accumulators to int8 and packs them into one word. The multipliers are in
// operand `first`, and the shifts are in operand `first + 1`.
uint requantize(ivec4 sums, uvec4 channels, uint first) {
  const ivec4 multipliers = load_channels(first, channels);
  const ivec4 scaled =
      kRoundsTwice ? scale_rounding_twice(sums, multipliers, load_channels(first + 1, channels))
                   : scale_rounding_to_even(sums, multipliers);
  return pack_results(scaled);
}

#endif
