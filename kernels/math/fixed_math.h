// Elementary functions in fixed point, which round exactly as TensorFlow Lite's reference kernels
// do. `kBits` is the number of bits in a value apart from its sign, either 15 or 31. Values of both
// widths are held in an int32.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numbers>

#include "kernels/math/requantize.h"

namespace ingot::fixed {

consteval std::int32_t largest(int bits) { return INT32_MAX >> (31 - bits); }

// Converts `x` to the nearest fixed-point number with `kFraction` fraction bits.
template <int kFraction>
consteval std::int32_t constant(double x) {
  return static_cast<std::int32_t>(x * (1ULL << kFraction) + (x < 0 ? -0.5 : 0.5));
}

// Returns a * b / 2^kBits, with halves rounded up.
template <int kBits>
constexpr std::int32_t multiply(std::int32_t a, std::int32_t b) {
  return kBits == 31 ? multiply_fraction(a, b) : (a * b + (1 << (kBits - 1))) >> kBits;
}

template <int kBits>
constexpr std::int32_t shift_left_saturated(std::int32_t x, int bits) {
  const std::int32_t limit = largest(kBits) >> bits;
  return x > limit ? largest(kBits) : x < -limit ? -largest(kBits) - 1 : x << bits;
}

// Returns exp(x) with `kBits` fraction bits. `x` must not be positive, and has `integer_bits`
// integer bits, at most 7. It is split into a whole number of quarters and a remainder from -1/4 to
// 0. The remainder goes through a Taylor series around -1/8, and each set bit in the number of
// quarters then multiplies the result by a constant.
template <int kBits>
constexpr std::int32_t exponential(std::int32_t x, int integer_bits) {
  constexpr auto kTimes = multiply<kBits>;
  constexpr std::int32_t kCentre = constant<kBits>(0.88249690258459546);  // exp(-1/8)
  // exp(-1/4), exp(-1/2), ..., exp(-16).
  constexpr std::array kFactors{
      constant<kBits>(0.77880078307140488),  constant<kBits>(0.60653065971263342),
      constant<kBits>(0.36787944117144233),  constant<kBits>(0.1353352832366127),
      constant<kBits>(0.018315638888734179), constant<kBits>(3.3546262790251185e-4),
      constant<kBits>(1.1253517471925912e-7)};
  if (x == 0) return largest(kBits);
  const int quarter_bit = kBits - integer_bits - 2;
  const std::int32_t rest = x | -(1 << quarter_bit);
  const std::int32_t d = (rest << integer_bits) + constant<kBits>(1.0 / 8);
  const std::int32_t square = kTimes(d, d);
  const std::int32_t higher = shift_right_rounded(kTimes(square, square), 2) + kTimes(square, d);
  const std::int32_t series =
      d + shift_right_rounded(kTimes(higher, constant<kBits>(1.0 / 3)) + square, 1);
  std::int32_t result = kCentre + std::min(kTimes(kCentre, series), largest(kBits) - kCentre);
  std::int32_t quarters = (rest - x) >> quarter_bit;
  for (const std::int32_t factor : kFactors) {
    if (quarters % 2 != 0) result = kTimes(result, factor);
    quarters /= 2;
  }
  return quarters == 0 ? result : 0;
}

// Returns 1 / x with `kBits` - 1 fraction bits, for an `x` from 1 to 2 with `kBits` fraction bits.
// It takes three Newton steps from the linear estimate 48/17 - 32/17 * (x / 2).
template <int kBits>
constexpr std::int32_t coarse_reciprocal(std::uint32_t x) {
  const auto half = static_cast<std::int32_t>(x / 2);
  std::int32_t estimate =
      constant<kBits - 2>(48.0 / 17) + multiply<kBits>(half, constant<kBits - 2>(-32.0 / 17));
  for (int i = 0; i < 3; ++i) {
    const std::int32_t error = (1 << (kBits - 2)) - multiply<kBits>(half, estimate);
    estimate += multiply<kBits>(estimate, error) * 4;
  }
  return estimate;
}

// Returns 1 / x, saturated, for an `x` from 1 to 2. Both `x` and the result have `kBits` fraction
// bits.
template <int kBits>
constexpr std::int32_t reciprocal(std::uint32_t x) {
  return shift_left_saturated<kBits>(coarse_reciprocal<kBits>(x), 1);
}

// Returns 1 / (1 + exp(-x)) with 15 fraction bits. `x` is an int16 with `integer_bits` integer
// bits, at most 6.
constexpr std::int32_t logistic(std::int32_t x, int integer_bits) {
  if (x == 0) return 1 << 14;
  const std::int32_t power = exponential<15>(x < 0 ? x : -x, integer_bits);
  const std::int32_t above_half = reciprocal<15>(static_cast<std::uint32_t>((1 << 15) + power));
  return x > 0 ? above_half : largest(15) - above_half;
}

// Returns tanh(x) with 15 fraction bits. `x` is an int16 with `integer_bits` integer bits, at most
// 6.
constexpr std::int32_t hyperbolic_tangent(std::int32_t x, int integer_bits) {
  if (x == 0) return 0;
  // Reading the same bits with one more integer bit doubles the value, so this is exp(-2 |x|).
  const std::int32_t power = exponential<15>(x < 0 ? x : -x, integer_bits + 1);
  const std::int32_t size = shift_left_saturated<15>(
      coarse_reciprocal<15>(static_cast<std::uint32_t>((1 << 15) + power)) - (1 << 13), 2);
  return x < 0 ? -size : size;
}

// A fixed-point scale factor, whose value is multiplier * 2^(shift - 31).
struct Factor {
  std::int32_t multiplier;
  std::int32_t shift;
};

inline constexpr std::int32_t kRootOfHalf = constant<31>(std::numbers::sqrt2 / 2);

// Returns 1 / sqrt(x), computed by five Newton steps with 28 fraction bits. An `x` below 1 is
// treated as 1.
constexpr Factor reciprocal_root(std::int32_t x) {
  if (x <= 1) return {INT32_MAX, 0};
  // Normalise `x` to 28 or 29 significant bits, by scaling it by a power of four.
  const int pairs = (std::countl_zero(static_cast<std::uint32_t>(x)) - 3) >> 1;
  const std::int32_t normal = pairs < 0 ? x >> -2 * pairs : x << 2 * pairs;
  const std::int32_t half = shift_right_rounded(normal / 2, 1);
  std::int32_t estimate = 1 << 28;
  for (int i = 0; i < 5; ++i) {
    const std::int32_t cube = shift_left_saturated<31>(
        multiply_fraction(multiply_fraction(estimate, estimate), estimate), 6);
    estimate = shift_left_saturated<31>(
        multiply_fraction(3 << 27, estimate) - multiply_fraction(half, cube), 3);
  }
  const int shift = pairs - 11;
  return {multiply_fraction(estimate, kRootOfHalf) << std::max(shift, 0), std::min(shift, 0)};
}

// Returns ln(x * 2^(exponent - 31)) with 26 fraction bits. `x` must be positive, and the result
// must be from 0 to 32. The argument is factored into 2^power and a number near 2^(-1/4), and the
// logarithm of that number is approximated by a ratio of cubics.
constexpr std::int32_t logarithm(std::int32_t x, int exponent) {
  constexpr auto kTimes = multiply_fraction;
  constexpr double kFourthRoot = 1.189207115002721;  // The fourth root of 2.
  constexpr std::int32_t kCentre = constant<31>(1 / kFourthRoot);
  const auto headroom = [](std::int32_t of) {
    return std::countl_zero(static_cast<std::uint32_t>(of)) - 1;
  };
  const int own = headroom(x);
  const int halfway = headroom(kTimes(x, kRootOfHalf));
  const std::int32_t near = std::min(shift_left_saturated<31>(kTimes(x << own, kRootOfHalf), 1),
                                     shift_left_saturated<31>(x, halfway));
  const std::int32_t power = std::max(4 * (exponent - own) - 3, 4 * (exponent - halfway) - 1) << 23;

  const auto mean = static_cast<std::int32_t>((std::int64_t{near} + kCentre + 1) / 2);
  const std::int32_t d = 2 * (near - kCentre);
  const std::int32_t square = kTimes(d, d);
  const std::int32_t above =
      kTimes(d, near) + kTimes(kTimes(d, square), constant<31>(kFourthRoot * 11 / 240));
  const std::int32_t below_less_one =
      kTimes(mean, constant<31>(2 / kFourthRoot - kFourthRoot) + d +
                       kTimes(constant<31>(kFourthRoot / 20), square)) +
      kTimes(constant<31>(kFourthRoot / 4), d);
  const std::int32_t ratio =
      kTimes(shift_right_rounded(above, 6),
             reciprocal<31>((1U << 31) + static_cast<std::uint32_t>(below_less_one)));
  return shift_left_saturated<31>(kTimes(power, constant<31>(std::numbers::ln2)) + ratio, 1);
}

}  // namespace ingot::fixed
