// Maps values to integer keys that sort in the same order, so that searches compare only integers.
// That needs no FPU, and stays exact on hardware that compares subnormal floats as zero, such as
// ARMv7's NEON and most GPUs.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace ingot {

inline constexpr std::int32_t kInfinityKey = 0x7F80'0000;

// Returns an integer that sorts as `value` does. Both +0 and -0 have the key 0, and adjacent floats
// have consecutive keys. The key of a NaN is larger in magnitude than that of infinity.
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
