// Portable requantisation of int32 sums to int8 results. requantize.fbs defines the rounding rules.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace ingot {

// Returns x * m / 2^31, with halves rounded up.
constexpr std::int32_t multiply_fraction(std::int32_t x, std::int32_t m) {
  return static_cast<std::int32_t>((std::int64_t{x} * m + (1 << 30)) >> 31);
}

// Returns x / 2^bits, with halves rounded away from zero. `bits` must be from 0 to 31.
constexpr std::int32_t shift_right_rounded(std::int32_t x, std::int32_t bits) {
  const auto magnitude = x < 0 ? -static_cast<std::uint32_t>(x) : static_cast<std::uint32_t>(x);
  const std::uint32_t rounded = (magnitude + ((1U << bits) >> 1)) >> bits;
  return static_cast<std::int32_t>(x < 0 ? -rounded : rounded);
}

// Returns x * multiplier * 2^(shift - 31), rounded as `fb::Rounding::Twice` specifies.
constexpr std::int32_t scale_rounding_twice(std::int32_t x, std::int32_t multiplier,
                                            std::int32_t shift) {
  shift = std::clamp<std::int32_t>(shift, -31, 31);
  return shift > 0 ? multiply_fraction(x << shift, multiplier)
                   : shift_right_rounded(multiply_fraction(x, multiplier), -shift);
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
#ifdef __OPTIMIZE_SIZE__
  [[gnu::noinline]]  // Saves flash, since all kernels then share one copy.
#endif
  std::int8_t
  operator()(std::int32_t sum, std::uint32_t channel) const {
    return static_cast<std::int8_t>(finish(scale(sum, channel)));
  }
};

}  // namespace ingot
