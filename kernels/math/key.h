// Values are searched as integer keys that sort as the values do. That needs no FPU, and stays
// exact where subnormal floats compare as zero, as on ARMv7's NEON and on most GPUs.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace ingot {

inline constexpr std::int32_t kInfinityKey = 0x7F80'0000;

// Both zeros have key 0 and neighbouring floats have consecutive keys. NaNs lie beyond infinity.
constexpr std::int32_t key_of(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  return bits < 0 ? -(bits & INT32_MAX) : bits;
}

template <std::integral T>
constexpr T key_of(T value) {
  return value;
}

constexpr float float_of(std::int32_t key) {
  return std::bit_cast<float>(key < 0 ? -key | INT32_MIN : key);
}

}  // namespace ingot
