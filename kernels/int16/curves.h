// Functions of one int16 that interpolate in a table, with TensorFlow Lite's rounding.
#pragma once

#include <algorithm>
#include <cstdint>

namespace ingot::kernels::int16 {

enum class CurveKind : std::uint8_t { kTable, kSigmoid, kTanh };

inline constexpr std::uint32_t kTableEntries = 513;
inline constexpr std::uint32_t kSigmoidEntries = 256;

constexpr std::int16_t saturated(std::int32_t x) {
  return static_cast<std::int16_t>(std::clamp<std::int32_t>(x, INT16_MIN, INT16_MAX));
}

inline std::int16_t interpolate(const std::int16_t* table, std::int16_t x) {
  const std::int16_t* const below = table + 256 + (x >> 7);
  const auto slope = static_cast<std::int16_t>(below[1] - below[0]);
  return static_cast<std::int16_t>(below[0] + ((slope * (x & 127) + 64) >> 7));
}

// Returns the sigmoid or the hyperbolic tangent of x / 12288, in units of 2^-15. The table has the
// sigmoid's rise above 1/2, and tanh(x) = 2 sigmoid(2 x) - 1.
template <CurveKind kKind>
std::int16_t squash(const std::int16_t* table, std::int32_t x) {
  constexpr int kBits = kKind == CurveKind::kTanh ? 8 : 9;
  const std::int32_t size = x < 0 ? -x : x;
  const std::int32_t at = size >> kBits;
  std::int32_t rise = (kKind == CurveKind::kTanh ? 32767 : 32766) << kBits;
  if (at < 255)
    rise = (table[at] << kBits) + (size & ((1 << kBits) - 1)) * (table[at + 1] - table[at]);
  if constexpr (kKind == CurveKind::kTanh)
    return static_cast<std::int16_t>(((x < 0 ? -rise - 1 : rise) + 128) >> 8);
  return static_cast<std::int16_t>(16384 + (((x < 0 ? -rise - 1 : rise) + 512) >> 10));
}

}  // namespace ingot::kernels::int16
