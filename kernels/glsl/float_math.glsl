// GLSL versions of float_math.h, float16.h and key.h in kernels/math/.
//
// A driver may assume that no float is NaN or infinite, and may flush subnormals to zero. Every
// comparison that decides a result therefore tests the float's bits. The driver's built-in `exp`
// and `log` may also be far less accurate than the versions here.
#ifndef INGOT_FLOAT_MATH_GLSL
#define INGOT_FLOAT_MATH_GLSL

const uint kInfinityBits = 0x7F800000, kNanBits = 0x7FC00000, kSignBit = 0x80000000;

uint bits_of(float x) { return floatBitsToUint(x); }
float from_bits(uint bits) { return uintBitsToFloat(bits); }
uint size_of(float x) { return bits_of(x) & ~kSignBit; }
bool is_nan(float x) { return size_of(x) > kInfinityBits; }
bool is_infinite(float x) { return size_of(x) == kInfinityBits; }
int key_of(float x) { return bits_of(x) >= kSignBit ? -int(size_of(x)) : int(size_of(x)); }
float absolute(float x) { return from_bits(size_of(x)); }
float with_sign_of(float magnitude, float x) { return from_bits(bits_of(magnitude) | bits_of(x) & kSignBit); }
float choose(bool condition, float a, float b) { return from_bits(condition ? bits_of(a) : bits_of(b)); }

bool is_less(float a, float b) { return !is_nan(a) && !is_nan(b) && key_of(a) < key_of(b); }
// `at_least` and `at_most` clamp `x` on one side, and return a NaN `x` unchanged.
float at_least(float x, float low) { return choose(is_less(x, low), low, x); }
float at_most(float x, float high) { return choose(is_less(high, x), high, x); }
// `maximum` and `minimum` return NaN if either argument is NaN.
float maximum(float a, float b) { return choose(is_nan(b), b, at_least(a, b)); }
float minimum(float a, float b) { return choose(is_nan(b), b, at_most(a, b)); }

// Returns a / b correctly rounded, whereas a driver's division may be wrong by 2.5 ULP. It falls
// back to the driver's division if an operand or the result is zero, subnormal, infinite or NaN.
float divide_exactly(float a, float b) {
  const uvec2 sizes = uvec2(size_of(a), size_of(b));
  const ivec2 fields = ivec2(sizes >> 23);
  const ivec2 digits = ivec2(sizes & 0x7FFFFF | 0x800000);
  const int lift = digits.x < digits.y ? 1 : 0;
  const int field = fields.x - fields.y + 127 - lift;
  if (min(min(fields.x, fields.y), field) < 1 || max(max(fields.x, fields.y), field) > 254) return a / b;
  // `guess` slightly underestimates the first 25 bits of the quotient. The true remainder `rest` is
  // small enough for 32 bits, so it is right even though the two terms that give it wrap around.
  const uint guess = uint(float(digits.x << lift) / float(digits.y) * 16777216.0) - 32;
  const uint rest = (uint(digits.x) << 24 + lift) - guess * uint(digits.y);
  const uint quotient = guess + rest / uint(digits.y);
  // A quotient is never exactly halfway between two floats, so the rounding needs no tie rule.
  return from_bits((uint(field - 1) << 23) + (quotient + 1 >> 1) | (bits_of(a) ^ bits_of(b)) & kSignBit);
}

const float kLn2High = 0.693359375, kLn2Low = -2.12194440e-4;

float exponential(float x) {
  const float bounded = at_most(at_least(x, -104), 89);
  const float n = roundEven(bounded * 1.44269504);
  precise float r = bounded - n * kLn2High;
  r -= n * kLn2Low;
  const float series =
      1 + r * (1 + r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720 + r / 5040))))));
  // 2^n may be outside the range of a float, so multiply by it as two factors of about 2^(n/2).
  const int half_power = int(n) >> 1;
  precise const float result = series * from_bits(uint(half_power + 127) << 23) *
                               from_bits(uint(int(n) - half_power + 127) << 23);
  return choose(is_nan(x), x, result);
}

float logarithm(float x) {
  if (size_of(x) == 0) return from_bits(kInfinityBits | kSignBit);
  if (bits_of(x) >= kInfinityBits) return from_bits(bits_of(x) == kInfinityBits ? kInfinityBits : kNanBits);
  const bool is_subnormal = bits_of(x) < 0x800000;
  const int bits = int(is_subnormal ? bits_of(float(bits_of(x))) : bits_of(x));
  const int power = bits - 0x3F3504F3 >> 23;
  const float m = from_bits(uint(bits - (power << 23)));
  const float n = float(power - (is_subnormal ? 149 : 0));
  const float s = (m - 1) / (m + 1);
  const float t = s * s;
  precise const float low = n * kLn2Low + s * (2 + t * (2.0 / 3 + t * (2.0 / 5 + t * (2.0 / 7 + t * (2.0 / 9)))));
  return n * kLn2High + low;
}

float sigmoid(float x) { return 1 / (exponential(-x) + 1); }

float hyperbolic_tangent(float x) {
  const float a = at_most(absolute(x), 20);
  const float t = a * a;
  const float near_zero =
      a * (1 + t * (-1.0 / 3 + t * (2.0 / 15 + t * (-17.0 / 315 + t * (62.0 / 2835 - t * (1382.0 / 155925))))));
  return choose(is_nan(x), x, with_sign_of(a < 0.35 ? near_zero : 1 - 2 / (exponential(a + a) + 1), x));
}

float error_function(float x) {
  const float a = at_most(absolute(x), 10);
  const float s = a * a;
  const float near_zero =
      a * 1.12837917 * (1 + s * (-1.0 / 3 + s * (1.0 / 10 + s * (-1.0 / 42 + s * (1.0 / 216 - s / 1320)))));
  const float t = 1 / (a * 0.3275911 + 1);
  const float tail =
      t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  return choose(is_nan(x), x, with_sign_of(a < 0.5 ? near_zero : 1 - tail * exponential(-s), x));
}

// Converts the float16 in the low 16 bits of `bits` to a float32.
float widen_float16(uint bits) {
  const uint size = bits & 0x7FFF;
  const uint result = size >= 0x7C00  ? size << 13 | kInfinityBits
                      : size >= 0x400 ? (size << 13) + (112 << 23)
                                      : bits_of(float(size) / 16777216.0);
  return from_bits(result | bits << 16 & kSignBit);
}

uint narrow_to_float16(float x) {
  const uint size = size_of(x);
  const uint result = size >= 0x47800000   ? (is_nan(x) ? 0x7E00 : 0x7C00)
                      : size >= 0x38800000 ? size - (112 << 23) + 0xFFF + (size >> 13 & 1) >> 13
                                           : uint(roundEven(from_bits(size) * 16777216.0));
  return result | bits_of(x) >> 16 & 0x8000;
}

#endif
