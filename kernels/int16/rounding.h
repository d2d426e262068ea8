// The three ways to scale a sum that `fb::WideRounding` defines.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/int16/int16_generated.h"
#include "kernels/math/requantize.h"

namespace ingot::kernels::int16 {

inline bool is_sound(const fb::WideRequantization* r) {
  return r != nullptr && r->rounding() <= fb::WideRounding::MAX && r->min() <= r->max();
}

constexpr std::int64_t add_wrapping(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
constexpr std::int64_t multiply_wrapping(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

// The result is at most 2^62 in magnitude, so a zero point can be added to it.
[[gnu::always_inline]] constexpr std::int64_t scale(fb::WideRounding rounding, std::int64_t sum,
                                                    std::int32_t multiplier, std::int32_t shift) {
  if (rounding == fb::WideRounding::Twice)
    return scale_rounding_twice(static_cast<std::int32_t>(sum), multiplier, shift);
  const std::int64_t product = multiply_wrapping(sum, multiplier);
  const std::int32_t bits = std::clamp<std::int32_t>(shift - (shift > 0 ? 1 : 0), 0, 61);
  const std::int64_t twice = product >> bits;
  const bool stays_even =
      rounding == fb::WideRounding::HalfEven && (twice & 2) == 0 && twice << bits == product;
  return (twice >> 1) + (stays_even ? 0 : twice & 1);
}

// The last part of requantisation, which adds the zero point and clamps.
struct Limits {
  std::int32_t zero_point;
  std::int32_t min;
  std::int32_t max;

  static Limits of(const fb::WideRequantization& r) { return {r.zero_point(), r.min(), r.max()}; }

  std::int32_t operator()(std::int64_t scaled) const {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(scaled + zero_point, min, max));
  }
};

}  // namespace ingot::kernels::int16
