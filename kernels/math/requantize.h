// Portable requantisation of int32 sums to int8 results. requantize.fbs defines the rounding rules.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace ingot {

// Returns x * m / 2^31, with halves rounded up.
#if defined(__thumb__) && !defined(__thumb2__)
[[gnu::noinline]]  // It is twenty instructions there.
#endif
constexpr std::int32_t
multiply_fraction(std::int32_t x, std::int32_t m) {
#if defined(__thumb__) && !defined(__thumb2__)
  // A Cortex-M0 has no 64-bit product, so this adds up the products of 16-bit halves.
  const auto low = static_cast<std::uint32_t>(x & 0xFFFF) * static_cast<std::uint32_t>(m & 0xFFFF);
  const std::int32_t first = (x >> 16) * (m & 0xFFFF) + static_cast<std::int32_t>(low >> 16);
  const std::int32_t second = (x & 0xFFFF) * (m >> 16) + (first & 0xFFFF) + (1 << 14);
  return static_cast<std::int32_t>(
      2 * static_cast<std::uint32_t>((x >> 16) * (m >> 16) + (first >> 16)) +
      static_cast<std::uint32_t>(second >> 15));
#else
  return static_cast<std::int32_t>((std::int64_t{x} * m + (1 << 30)) >> 31);
#endif
}

// Returns x / 2^bits, with halves rounded away from zero. `bits` must be from 0 to 31. It has no
// branch, so its time does not depend on the sign.
constexpr std::int32_t shift_right_rounded(std::int32_t x, std::int32_t bits) {
  const auto sign = static_cast<std::uint32_t>(x >> 31);
  const std::uint32_t magnitude = (static_cast<std::uint32_t>(x) ^ sign) - sign;
  const std::uint32_t rounded = (magnitude + ((1U << bits) >> 1)) >> bits;
  return static_cast<std::int32_t>((rounded ^ sign) - sign);
}

// Returns x * multiplier * 2^(shift - 31), rounded as `fb::Rounding::Twice` specifies.
constexpr std::int32_t scale_rounding_twice(std::int32_t x, std::int32_t multiplier,
                                            std::int32_t shift) {
  shift = std::clamp<std::int32_t>(shift, -31, 31);
  return shift > 0 ? multiply_fraction(x << shift, multiplier)
                   : shift_right_rounded(multiply_fraction(x, multiplier), -shift);
}

// Rounds `x` to the nearest integer with no floating-point instruction and no branch. Ties go to
// even, or else away from zero. From 512 on, the result is only some number that is at least as
// large, with the same sign. NaN counts as a large negative number.
template <bool kHalfToEven>
constexpr std::int32_t round_by_bits(float x) {
  const auto bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t magnitude = bits & INT32_MAX;
  const std::int32_t sign = (bits | (0x7F80'0000 - magnitude)) >> 31;
  // The significand has 23 fraction bits at the exponent 127. The shift is held from 14 to 25.
  std::int32_t shift = 127 + 23 - 14 - (magnitude >> 23);
  shift = (shift & ~(shift >> 31)) - 11;
  shift = (shift & (shift >> 31)) + 25;
  const std::int32_t significand = (magnitude & 0x7F'FFFF) | 1 << 23;
  const std::int32_t tie = kHalfToEven ? (significand >> shift & 1) - 1 : 0;
  return ((((significand + tie) >> (shift - 1)) + 1) >> 1 ^ sign) - sign;
}

// Returns `x` times the float whose bit pattern is `multiplier`, rounded as
// `fb::Rounding::HalfEven` specifies. The result is clamped to [-512, 512], which is well beyond
// any int8 range.
constexpr std::int32_t scale_rounding_to_even(std::int32_t x, std::int32_t multiplier) {
  const float scaled = static_cast<float>(x) * std::bit_cast<float>(multiplier);
  const float bounded = scaled > -512.0F ? std::min(scaled, 512.0F) : -512.0F;
  return std::bit_cast<std::int32_t>(bounded + 0x1.8p23F) - 0x4B40'0000;
}

struct Requantizer {
  const std::int32_t* multipliers = nullptr;
  const std::int32_t* shifts = nullptr;  // Null if the rounding is `fb::Rounding::HalfEven`.
  bool per_channel = false;
  std::int32_t zero_point = 0;
  // The bounds of the output minus `zero_point`, because the clamp is applied before it is added.
  std::int32_t low = 0;
  std::int32_t high = 0;

  std::int32_t scale(std::int32_t sum, std::uint32_t channel = 0) const {
    const std::uint32_t at = per_channel ? channel : 0;
    return shifts != nullptr ? scale_rounding_twice(sum, multipliers[at], shifts[at])
                             : scale_rounding_to_even(sum, multipliers[at]);
  }
  std::int32_t finish(std::int32_t scaled) const {
    return std::min(std::max(scaled, low), high) + zero_point;
  }
#if defined(__OPTIMIZE_SIZE__) || (defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M')
  [[gnu::noinline]]  // Saves flash, since all kernels then share one copy.
#endif
  std::int8_t
  operator()(std::int32_t sum, std::uint32_t channel) const {
    return static_cast<std::int8_t>(finish(scale(sum, channel)));
  }
};

}  // namespace ingot
