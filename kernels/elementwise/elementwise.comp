// The shader for the functions of scalar_functions.h and float_functions.h. It is compiled once for
// each function, with the macro FUNCTION set to the function's name. `kType` is the first type in
// the kernel's name, such as f32 in `elementwise_cast_f32_i32`.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/fixed_math.glsl"
#include "kernels/glsl/float64.glsl"
#include "kernels/glsl/results.glsl"
#include "kernels/glsl/values.glsl"
#include "kernels/glsl/walk.glsl"

// The last type in the kernel's name, such as a cast's result type.
FROZEN(10) uint kLastType = kFloat32;

uvec3 at;  // The index of the current element in each of the three inputs.

Value a() { return load_value(0, at.x, kType); }
Value b() { return load_value(1, at.y, kType); }
Value c() { return load_value(2, at.z, kType); }
float x() { return load_float(0, at.x); }
float y() { return load_float(1, at.y); }

Value f_add() { return combine(kSum, a(), b()); }
Value f_mul() { return combine(kProduct, a(), b()); }
Value f_min() { return combine(kMin, a(), b()); }
Value f_max() { return combine(kMax, a(), b()); }
Value f_sub() { return kIsFloat ? value(x() - y()) : add64(a(), negate64(b())); }
Value f_abs() { return kIsFloat ? value(absolute(x())) : magnitude64(a()); }

Value f_clamp() {
  if (kIsFloat) return value(at_most(at_least(x(), y()), real(c())));
  return combine(kMin, combine(kMax, a(), b()), c());
}

Value f_sign() {
  const Value zero = Value(0);
  if (kIsFloat) return precedes(zero, a()) ? value(1.0) : precedes(a(), zero) ? value(-1.0) : a();
  return widen(int(precedes(zero, a())) - int(precedes(a(), zero)));
}

// Divides the integer `a()` by `b()`, rounding towards zero, and puts the remainder in `rest`.
// Reports a fault if `b()` is zero.
Value divide(out Value rest) {
  Value divisor = magnitude64(b());
  if (divisor == Value(0)) {
    report_fault();
    divisor.x = 1;
  }
  const Value dividend = magnitude64(a());
  rest = Value(dividend.x % max(divisor.x, 1), 0);
  const Value quotient = kIsInt64 ? divide64(dividend, divisor, rest) : Value(dividend.x / divisor.x, 0);
  if (is_negative(a())) rest = negate64(rest);
  return is_negative(a() ^ b()) ? negate64(quotient) : quotient;
}

Value f_div() {
  Value rest;
  return kIsFloat ? value(x() / y()) : divide(rest);
}
Value f_rem() {
  Value rest;
  divide(rest);
  return rest;
}
Value f_mod() {
  const Value rest = f_rem();
  return rest != Value(0) && is_negative(rest ^ b()) ? add64(rest, b()) : rest;
}

Value f_bit_and() { return a() & b(); }
Value f_bit_or() { return a() | b(); }
Value f_bit_xor() { return a() ^ b(); }

uint shift_count() { return b().y == 0 ? min(b().x, 64) : 64; }
Value f_shift_left() { return shift_count() < 64 ? shift_left64(a(), shift_count()) : Value(0); }
Value f_shift_right() {
  const Value signs = Value(int(a().y) >> 31);
  return shift_right64(a() ^ signs, min(shift_count(), 63)) ^ signs;
}

bool are_equal() { return kIsFloat ? !is_nan(x()) && key_of(x()) == key_of(y()) : a() == b(); }
Value f_equal() { return value(are_equal()); }
Value f_less() { return value(precedes(a(), b())); }
Value f_less_equal() { return value(precedes(a(), b()) || are_equal()); }
Value f_not() { return a() ^ Value(1, 0); }
Value f_and() { return a() & b(); }
Value f_or() { return a() | b(); }
Value f_xor() { return a() ^ b(); }
Value f_select() { return load_value(0, at.x, 1 | kBool).x != 0 ? b() : c(); }

Value f_prelu() { return value(choose(is_less(x(), 0), x() * y(), x())); }
Value f_hard_swish() { return value(x() * at_most(at_least(x() * (1.0 / 6) + 0.5, 0), 1)); }
Value f_exp() { return value(exponential(x())); }
Value f_log() { return value(logarithm(x())); }
Value f_sigmoid() { return value(sigmoid(x())); }
Value f_tanh() { return value(hyperbolic_tangent(x())); }
Value f_erf() { return value(error_function(x())); }
Value f_sqrt() {
  return is_less(x(), 0) ? Value(kNanBits, 0) : size_of(x()) >= kInfinityBits ? a() : value(sqrt(x()));
}

// Returns `result` with the input's sign. An input of magnitude 2^23 or more is returned unchanged,
// because every such float is already an integer.
Value rounded(float result) { return size_of(x()) >= 0x4B000000 ? a() : value(with_sign_of(result, x())); }
Value f_floor() { return rounded(is_less(x(), 0) ? min(floor(x()), -1) : floor(x())); }
Value f_ceil() { return rounded(is_less(0, x()) ? max(ceil(x()), 1) : ceil(x())); }
Value f_round() { return rounded(roundEven(x())); }

Value f_pow() {
  float base = x();
  const float exponent = y();
  if (bits_of(base) == bits_of(1.0) || size_of(exponent) == 0) return value(1.0);
  if (is_nan(base) || is_nan(exponent)) return Value(kNanBits, 0);
  const bool is_whole = size_of(exponent) >= 0x4B000000 || floor(exponent) == exponent;
  const uint count = uint(at_most(absolute(exponent), 16777216));
  float result = 1;
  if (is_whole && count <= 64) {
    [[unroll]] for (uint bit = 0; bit < 7; ++bit) {
      if ((count >> bit & 1) != 0) result *= base;
      base *= base;
    }
    return value(exponent < 0 ? 1 / result : result);
  }
  const float size = is_whole || is_infinite(base) ? absolute(base) : base;
  if (bits_of(size) != bits_of(1.0)) result = exponential(exponent * logarithm(size));
  return value(is_whole && count % 2 != 0 ? with_sign_of(result, base) : result);
}

Value truncated(float real_number) {
  uint limit = (127 + 8 * (kLastType % 16) - 1) << 23;
  Value most = shift_right64(Value(~0u), 65 - 8 * (kLastType % 16));
  if (size_of(real_number) >= limit) return is_less(0, real_number) ? most : ~most;
  const Float64 wide = float64_of(bits_of(real_number));
  const Value size = shift_right64(wide.digits, uint(min(62 - wide.exponent, 63)));
  return wide.is_negative ? negate64(size) : size;
}

Value f_cast() {
  const bool gives_float = (kLastType & kFloat) != 0;
  if (kType == (2 | kFloat)) return value(widen_float16(a().x));
  if (kLastType == (2 | kFloat)) return Value(narrow_to_float16(x()), 0);
  if ((kLastType & kBool) != 0) return value(kIsFloat ? size_of(x()) != 0 : a() != Value(0));
  if (kIsFloat) return truncated(x());
  if (!gives_float) return a();
  if (kType % 16 < 4) return value(float(int(a().x)));
  return Value(float32_of(normalized(is_negative(a()), 62, magnitude64(a()))), 0);
}

Value quantize(bool halves_go_to_even) {
  const float steps = at_most(at_least(divide_exactly(x(), y()), -1e9), 1e9);
  const float whole = trunc(steps);
  const float nearest = halves_go_to_even ? roundEven(steps) : whole + trunc(2 * (steps - whole));
  // The choice is made between integers and then converted, because SPIRV-Tools does not fold a
  // choice between floats that depends on a specialisation constant.
  const int levels = kType % 16 == 1 ? 256 : 65536;
  const float lowest = float((kType & kSigned) != 0 ? -levels / 2 : 0);
  const float shifted = nearest + float(int(load(2, at.z)));
  return widen(int(is_nan(steps) ? lowest : clamp(shifted, lowest, lowest + float(levels - 1))));
}
Value f_quantize_even() { return quantize(true); }
Value f_quantize_away() { return quantize(false); }
Value f_dequantize() { return value(float(int(a().x - load(2, at.z))) * y()); }
Value f_rescale() { return widen(scale_rounding_twice(int(a().x), int(b().x), int(c().x))); }

#define JOIN(first, second) first##second
#define CALL(name) JOIN(f_, name)()

uvec2 result_at(uint index) {
  at = offsets_at(index);
  return CALL(FUNCTION);
}
