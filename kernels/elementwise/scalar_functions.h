// The elementwise functions that have no SIMD variant. The kernel for each takes its input and
// output types from the function's signature.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>

#include "kernels/math/float16.h"
#include "kernels/math/float_math.h"
#include "kernels/math/requantize.h"
#include "kernels/mcu/lanes.h"

namespace ingot::kernels::elementwise {

// A boolean tensor element. Any non-zero byte is true.
enum class Bool : std::uint8_t {};
constexpr Bool to_bool(bool value) { return static_cast<Bool>(value); }
constexpr bool is_true(Bool value) { return value != Bool{}; }

// The integer functions below wrap around on overflow.

template <std::integral T>
using Unsigned = std::make_unsigned_t<T>;

template <std::integral T>
T add(T a, T b) {
  return static_cast<T>(static_cast<Unsigned<T>>(a) + static_cast<Unsigned<T>>(b));
}
template <std::integral T>
T subtract(T a, T b) {
  return static_cast<T>(static_cast<Unsigned<T>>(a) - static_cast<Unsigned<T>>(b));
}
template <std::integral T>
T multiply(T a, T b) {
  return static_cast<T>(static_cast<Unsigned<T>>(a) * static_cast<Unsigned<T>>(b));
}
template <std::integral T>
T magnitude(T x) {
  return x < 0 ? subtract<T>(0, x) : x;
}
template <std::integral T>
T minimum(T a, T b) {
  return std::min(a, b);
}
template <std::integral T>
T maximum(T a, T b) {
  return std::max(a, b);
}
template <std::integral T>
T clamp(T x, T low, T high) {
  return std::min(std::max(x, low), high);
}

template <std::integral T>
T bit_and(T a, T b) {
  return a & b;
}
template <std::integral T>
T bit_or(T a, T b) {
  return a | b;
}
template <std::integral T>
T bit_xor(T a, T b) {
  return a ^ b;
}

// In both shifts, a `count` that is negative or at least the width of `T` shifts out every bit.
template <std::integral T>
T shift_left(T x, T count) {
  return static_cast<Unsigned<T>>(count) < 8 * sizeof(T) ? x << count : 0;
}
template <std::integral T>
T shift_right(T x, T count) {
  return x >> std::min<Unsigned<T>>(static_cast<Unsigned<T>>(count), 8 * sizeof(T) - 1);
}

// Raises `base` to an integer power. A negative `exponent` gives the reciprocal of the power,
// rounded towards zero. Returns no value if `base` is zero and `exponent` is negative.
template <std::integral T>
std::optional<T> whole_power(T base, T exponent) {
  if (exponent < 0 && base == 0) return std::nullopt;
  if (exponent < 0 && base != 1 && base != -1) return 0;
  T result = 1;
  for (auto bits = static_cast<Unsigned<T>>(exponent); bits != 0; bits /= 2) {
    if (bits % 2 != 0) result = multiply(result, base);
    base = multiply(base, base);
  }
  return result;
}

// Returns a / b, rounded towards zero. Returns no value if `b` is zero.
template <std::integral T>
std::optional<T> divide(T a, T b) {
  if (b == 0) return std::nullopt;
  return b == -1 ? subtract<T>(0, a) : a / b;
}

// Returns the remainder of a / b that has the sign of `a`, as C's `%` does.
template <typename T>
std::optional<T> truncated_remainder(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return std::fmod(a, b);  // fmod is exact, so every C library gives the same bits.
  } else {
    if (b == 0) return std::nullopt;
    return b == -1 ? 0 : a % b;
  }
}

// Returns the remainder of a / b that has the sign of `b`, as Python's `%` does.
template <typename T>
std::optional<T> floored_remainder(T a, T b) {
  const std::optional<T> rest = truncated_remainder(a, b);
  return rest && *rest != 0 && (*rest < 0) != (b < 0) ? *rest + b : rest;
}

template <typename T>
T sign(T x) {
  return x > 0 ? 1 : x < 0 ? -1 : x;
}

inline float rounded_down(float x) { return std::floor(x); }
inline float rounded_up(float x) { return std::ceil(x); }
inline float rounded_to_even(float x) { return std::rint(x); }

inline float power(float base, float exponent) {
  if (base == 1) return 1;
  const bool is_whole = std::floor(exponent) == exponent;
  if (is_whole && std::abs(exponent) <= 64) {
    float result = 1;
    for (auto bits = static_cast<std::uint32_t>(std::abs(exponent)); bits != 0;
         bits /= 2, base *= base) {
      if (bits % 2 != 0) result *= base;
    }
    return exponent < 0 ? 1 / result : result;
  }
  // A negative base with a non-integer exponent gives NaN, because its logarithm is NaN.
  const float size = is_whole || std::isinf(base) ? std::abs(base) : base;
  const float result = size == 1 ? 1 : simd::exponential(exponent * simd::logarithm(size));
  return std::signbit(base) && std::abs(std::fmod(exponent, 2.0F)) == 1 ? -result : result;
}

template <typename T>
Bool equal(T a, T b) {
  return to_bool(a == b);
}
template <typename T>
Bool less(T a, T b) {
  return to_bool(a < b);
}
template <typename T>
Bool less_equal(T a, T b) {
  return to_bool(a <= b);
}

inline Bool logical_not(Bool x) { return to_bool(!is_true(x)); }
inline Bool logical_and(Bool a, Bool b) { return to_bool(is_true(a) && is_true(b)); }
inline Bool logical_or(Bool a, Bool b) { return to_bool(is_true(a) || is_true(b)); }
inline Bool logical_xor(Bool a, Bool b) { return to_bool(is_true(a) != is_true(b)); }

template <std::unsigned_integral T>
T either(Bool condition, T a, T b) {
  return is_true(condition) ? a : b;
}

// Converts `x` to type `To`. A float becomes an integer by rounding towards zero and saturating.
// NaN becomes the lowest integer, as on x86, so that a category encoder matches it to no category.
// An integer becomes a narrower integer by dropping its high bits.
template <typename From, typename To>
To cast(From x) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::same_as<To, Bool>) {
    return to_bool(x != 0);
  } else if constexpr (std::same_as<From, Bool>) {
    return is_true(x) ? 1 : 0;
  } else if constexpr (std::floating_point<From> && std::integral<To>) {
    constexpr From kLimit = -static_cast<From>(Limits::min());
    return x >= kLimit ? Limits::max() : x >= -kLimit ? static_cast<To>(x) : Limits::min();
  } else {
    return static_cast<To>(x);
  }
}

// Quantises `x`, with saturation. Ties round to even if `kHalfToEven`, as in ONNX, and otherwise
// away from zero, as in TensorFlow Lite. NaN becomes the lowest value of `Q`.
template <std::integral Q, bool kHalfToEven>
Q quantize(float x, float scale, std::int32_t zero_point) {
  constexpr Q kLowest = std::numeric_limits<Q>::min();
  constexpr Q kHighest = std::numeric_limits<Q>::max();
#if defined(INGOT_MCU) && !(defined(__ARM_FP) && __ARM_ARCH >= 8)
  // This core would call the C library to round. Only a corrupt plan has a larger zero point.
  if (sizeof(Q) == 1 && zero_point >= -256 && zero_point <= 256) {
    return static_cast<Q>(
        mcu::clamp(round_by_bits<kHalfToEven>(x / scale) + zero_point, kLowest, kHighest));
  }
#endif
  const float rounded = kHalfToEven ? std::rint(x / scale) : std::round(x / scale);
  const float shifted = rounded + static_cast<float>(zero_point);
  return shifted >= kHighest ? kHighest : shifted >= kLowest ? static_cast<Q>(shifted) : kLowest;
}

template <std::integral Q>
float dequantize(Q q, float scale, std::int32_t zero_point) {
  return static_cast<float>(subtract<std::int32_t>(q, zero_point)) * scale;
}

}  // namespace ingot::kernels::elementwise
