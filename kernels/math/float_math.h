// Elementary functions, as templates over a float or a vector of floats. Ingot does not use the C
// library's versions, so that constant folding gives the same bits on every host. The tests bound
// the functions' errors.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "kernels/math/scalar.h"

namespace ingot::simd::INGOT_ISA {

// NOLINTBEGIN(misc-unused-using-decls)
using simd::at_least, simd::at_most, simd::bits_of, simd::from_bits, simd::is_less, simd::is_nan,
    simd::multiply_add, simd::multiply_short, simd::select, simd::square_root, simd::to_float;
// NOLINTEND(misc-unused-using-decls)

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Adding `kRounder` to a float of magnitude below 2^22 rounds that float to an integer, ties to
// even. The integer is then the sum's bit pattern minus `kRounderBits`.
inline constexpr float kRounder = 0x1.8p23F;
inline constexpr std::int32_t kRounderBits = 0x4B40'0000;

// Clamps `x` to [-512, 512], which is well beyond any int8 range, and returns the nearest integer,
// with ties to even. NaN gives -512.
template <typename F>
auto round_small(F x) {
  const F bounded = select(F(-512.0F) < x, at_most(x, F(512.0F)), F(-512.0F));
  return bits_of(bounded + kRounder) - kRounderBits;
}

template <typename F>
F absolute(F x) {
  return from_bits(bits_of(x) & INT32_MAX);
}

// Returns `magnitude` with the sign of `x`. The sign bit of `magnitude` must be clear.
template <typename F>
F with_sign_of(F magnitude, F x) {
  return from_bits(bits_of(magnitude) | (bits_of(x) & INT32_MIN));
}

// Returns the larger of `a` and `b`, or NaN if either is NaN.
template <typename F>
F maximum(F a, F b) {
  return select(is_nan(b), b, at_least(a, b));
}

template <typename F>
F minimum(F a, F b) {
  return select(is_nan(b), b, at_most(a, b));
}

// Evaluates a polynomial in `x` by Horner's rule. The coefficients start with the constant term.
template <typename F, typename... Rest>
F polynomial(F x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return multiply_add(x, polynomial(x, rest...), F(first));
  }
}

// ln 2 is split into the sum of these two parts. `kLn2High` has so few significant bits that its
// products with small integers are exact.
inline constexpr float kLn2High = 0x1.63p-1F;
inline constexpr float kLn2Low = -2.12194440e-4F;

// Returns exp(x - n * ln 2), where `n` must leave an exponent small enough for a Taylor series.
template <typename F>
F reduced_exponential(F x, F n) {
  const F r = multiply_add(n, F(-kLn2Low), multiply_add(n, F(-kLn2High), x));
  return polynomial(r, 1.0F, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720,
                    1.0F / 5040);
}

// A quicker `exponential` for x <= 0, which gives zero where the result would be below 2^-126.5.
template <typename F>
F decaying_exponential(F x) {
  constexpr float kBiased = kRounder + 127;
  x = at_least(x, F(-88.0F));
  const F shifted = multiply_add(x, F(1.44269504F), F(kBiased));
  return reduced_exponential(x, shifted - kBiased) * from_bits(bits_of(shifted) << 23);
}

template <typename F>
F exponential(F x) {
  x = at_most(at_least(x, F(-104.0F)), F(89.0F));  // Outside these bounds, exp is 0 or infinite.
  const F shifted = multiply_add(x, F(1.44269504F), F(kRounder));
  const F n = shifted - kRounder;
  const F series = reduced_exponential(x, n);
  if constexpr (requires { times_two_to_the(series, n); }) return times_two_to_the(series, n);
  // 2^n may not be representable even when the result is, so multiply by two factors of about
  // 2^(n/2).
  const auto power = (bits_of(shifted) << 22) >> 22;
  const auto half = power >> 1;
  return series * from_bits((half + 127) << 23) * from_bits((power - half + 127) << 23);
}

template <typename F>
F logarithm(F x) {
  const auto is_subnormal = x < F(0x1p-126F);
  const auto bits = bits_of(select(is_subnormal, x * 0x1p23F, x)) & INT32_MAX;
  // Write x = 2^n * m, with m from sqrt(1/2) to sqrt(2). Then ln m = 2 * atanh((m - 1) / (m + 1)).
  const auto power = (bits - 0x3F35'04F3) >> 23;
  const F m = from_bits(bits - (power << 23));
  const F n = from_bits(power + kRounderBits) - kRounder - select(is_subnormal, F(23.0F), F(0.0F));
  const F s = (m - 1.0F) / (m + 1.0F);
  const F series = s * polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
  const F finite = multiply_add(n, F(kLn2High), multiply_add(n, F(kLn2Low), series));
  const F not_positive =
      select(x < F(0.0F), F(std::numeric_limits<float>::quiet_NaN()), F(-kInfinity));
  return select(x < F(kInfinity), select(F(0.0F) < x, finite, not_positive), x);
}

template <typename F>
F sigmoid(F x) {
  return F(1.0F) / (exponential(F(0.0F) - x) + 1.0F);
}

template <typename F>
F hyperbolic_tangent(F x) {
  const F a = absolute(x);
  const F near_zero = a * polynomial(a * a, 1.0F, -1.0F / 3, 2.0F / 15, -17.0F / 315, 62.0F / 2835,
                                     -1382.0F / 155925);
  const F elsewhere = F(1.0F) - F(2.0F) / (exponential(a + a) + 1.0F);
  return with_sign_of(select(a < F(0.35F), near_zero, elsewhere), x);
}

// The rational function is a minimax fit of erf(a) / a up to 3.92, beyond which erf rounds to 1.
template <typename F>
F error_function(F x) {
  const F a = absolute(x);
  const F above = polynomial(a * a, 1.1283791F, 0.19040775F, 0.052748896F, 3.7656734e-03F,
                             2.8488424e-04F, 2.0500804e-06F);
  const F below = polynomial(a * a, 1.0F, 0.5020772F, 0.11410964F, 0.014969328F, 1.1625497e-03F,
                             3.8091723e-05F);
  return with_sign_of(select(F(3.92F) < a, F(1.0F), at_most(a * above / below, F(1.0F))), x);
}

}  // namespace ingot::simd::INGOT_ISA
