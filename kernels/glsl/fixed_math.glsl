// GLSL versions of the fixed-point functions that the shaders need. kernels/math/fixed_math.h
// explains the algorithms. The file also has scalar forms of the functions in requantize.glsl.
#ifndef INGOT_FIXED_MATH_GLSL
#define INGOT_FIXED_MATH_GLSL
#include "kernels/glsl/requantize.glsl"

int multiply_fraction(int x, int m) { return multiply_fraction(ivec4(x), ivec4(m)).x; }
int scale_rounding_twice(int x, int multiplier, int shift) {
  return scale_rounding_twice(ivec4(x), ivec4(multiplier), ivec4(shift)).x;
}
int scale_rounding_to_even(int x, int multiplier) {
  return scale_rounding_to_even(ivec4(x), ivec4(multiplier)).x;
}
int shift_right_rounded(int x, int bits) {
  const int size = int(uint(abs(x)) + (1u << bits >> 1) >> bits);
  return x < 0 ? -size : size;
}

// In the following functions, `bits` is the number of bits below the sign bit: 15 for an int16 or
// 31 for an int32.
int largest(int bits) { return 0x7FFFFFFF >> 31 - bits; }
int multiply(int bits, int a, int b) { return bits == 31 ? multiply_fraction(a, b) : a * b + (1 << 14) >> 15; }

int shift_left_saturated(int bits, int x, int shift) {
  const int limit = largest(bits) >> shift;
  return x > limit ? largest(bits) : x < -limit ? -largest(bits) - 1 : x << shift;
}

int coarse_reciprocal(int bits, uint x) {
  const int half_of_x = int(x / 2);
  // Three Newton steps refine the linear first estimate 48/17 - 32/17 * (x / 2).
  int estimate = bits == 31 ? 1515870810 + multiply(31, half_of_x, -1010580540)
                            : 23130 + multiply(15, half_of_x, -15420);
  [[unroll]] for (int i = 0; i < 3; ++i) {
    estimate += multiply(bits, estimate, (1 << bits - 2) - multiply(bits, half_of_x, estimate)) * 4;
  }
  return estimate;
}

int reciprocal(int bits, uint x) { return shift_left_saturated(bits, coarse_reciprocal(bits, x), 1); }

// The remaining functions take an int16 with `integer_bits` integer bits, and return a result with
// 15 fraction bits.

int fixed_exponential(int x, int integer_bits) {
  const int kCentre = 28918, kThird = 10923;
  const int kFactors[] = {25520, 19875, 12055, 4435, 600, 11, 0};
  const int quarter_bit = 13 - integer_bits;
  const int rest = x | -(1 << quarter_bit);
  const int d = (rest << integer_bits) + (1 << 12);
  const int square = multiply(15, d, d);
  const int higher = shift_right_rounded(multiply(15, square, square), 2) + multiply(15, square, d);
  const int series = d + shift_right_rounded(multiply(15, higher, kThird) + square, 1);
  int result = kCentre + min(multiply(15, kCentre, series), largest(15) - kCentre);
  const int quarters = rest - x >> quarter_bit;
  [[unroll]] for (int i = 0; i < 7; ++i) {
    if ((quarters >> i & 1) != 0) result = multiply(15, result, kFactors[i]);
  }
  return x == 0 ? largest(15) : quarters >> 7 == 0 ? result : 0;
}

int fixed_logistic(int x, int integer_bits) {
  const int above_half = reciprocal(15, uint((1 << 15) + fixed_exponential(-abs(x), integer_bits)));
  return x == 0 ? 1 << 14 : x > 0 ? above_half : largest(15) - above_half;
}

int fixed_tangent(int x, int integer_bits) {
  const uint above_one = uint((1 << 15) + fixed_exponential(-abs(x), integer_bits + 1));
  return sign(x) * shift_left_saturated(15, coarse_reciprocal(15, above_one) - (1 << 13), 2);
}

#endif
