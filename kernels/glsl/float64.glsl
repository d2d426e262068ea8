// Emulates finite float64 numbers with integer arithmetic. It supports only conversions and sums of
// float32 values. Those can neither overflow nor underflow in float64, so neither case is handled.
#ifndef INGOT_FLOAT64_GLSL
#define INGOT_FLOAT64_GLSL
#include "kernels/glsl/int64.glsl"

// A number of magnitude digits * 2^(exponent - 62). Unless `digits` is zero, its highest set bit is
// bit 62.
struct Float64 {
  bool is_negative;
  int exponent;
  uvec2 digits;
};

// Shifts `x` right, and sets the result's lowest bit if any set bit was shifted out.
uvec2 shift_right_sticky(uvec2 x, uint bits) {
  const uvec2 kept = shift_right64(x, min(bits, 63));
  return kept | uvec2(shift_left64(kept, min(bits, 63)) != x, 0);
}

// Shifts `x` right by `bits`, rounding to nearest with ties to even. `bits` must be from 1 to 62.
uvec2 shift_right_to_even(uvec2 x, uint bits) {
  const uvec2 almost_half = shift_right64(uvec2(~0u, ~0u >> 1), 64 - bits);
  const uvec2 bias = add64(almost_half, shift_right64(x, bits) & uvec2(1, 0));
  return shift_right64(add64(x, bias), bits);
}

// Builds a `Float64` from `digits` whose highest set bit may be anywhere, by moving it to bit 62.
Float64 normalized(bool is_negative, int exponent, uvec2 digits) {
  if (digits == uvec2(0)) return Float64(is_negative, -10000, digits);
  const int excess = top_bit64(digits) - 62;
  return Float64(is_negative, exponent + excess,
                 excess > 0 ? shift_right_sticky(digits, 1) : shift_left64(digits, uint(-excess)));
}

Float64 float64_of(uint bits) {
  const uint field = bits >> 23 & 0xFF;
  const uint digits = bits & 0x7FFFFF | (field != 0 ? 0x800000 : 0);
  return normalized(int(bits) < 0, int(max(field, 1)) - 127 - 23 + 62, uvec2(digits, 0));
}

// Returns the bits of the float32 that is nearest to `x`.
uint float32_of(Float64 x) {
  const int field = x.exponent + 127;
  const uvec2 digits = shift_right_sticky(x.digits, uint(max(1 - field, 0)));
  const uint size = (uint(clamp(field, 1, 255) - 1) << 23) + shift_right_to_even(digits, 39).x;
  return min(size, 0x7F800000u) | (x.is_negative ? 0x80000000u : 0);
}

Float64 add(Float64 a, Float64 b) {
  if (a.exponent < b.exponent || (a.exponent == b.exponent && is_below(a.digits, b.digits))) {
    const Float64 larger = b;
    b = a;
    a = larger;
  }
  const uvec2 small = shift_right_sticky(b.digits, uint(a.exponent - b.exponent));
  const uvec2 digits = add64(a.digits, a.is_negative == b.is_negative ? small : negate64(small));
  const bool is_negative = a.is_negative && (b.is_negative || digits != uvec2(0));
  const Float64 exact = normalized(is_negative, a.exponent, digits);
  return normalized(is_negative, exact.exponent + 10, shift_right_to_even(exact.digits, 10));
}

#endif
