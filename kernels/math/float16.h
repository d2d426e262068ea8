// Conversions between float32 and IEEE 754's float16. Ingot only stores float16, and does no
// arithmetic in it.
#pragma once

#include <bit>
#include <cstdint>

namespace ingot::kernels {

enum class Float16 : std::uint16_t {};

inline float widen(Float16 x) {
  const auto bits = static_cast<std::uint32_t>(x);
  const std::uint32_t digits = (bits & 0x7FFF) << 13;
  const bool is_finite = (bits & 0x7C00) != 0x7C00;
  const float size = is_finite ? std::bit_cast<float>(digits) * 0x1p112F
                               : std::bit_cast<float>(digits | 0x7F80'0000);
  return (bits & 0x8000) != 0 ? -size : size;
}

// Converts `x` to the nearest float16, rounding ties to even.
inline Float16 halve(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  const std::uint32_t size = bits & 0x7FFF'FFFF;
  std::uint32_t result = 0;
  if (size >= std::bit_cast<std::uint32_t>(0x1p16F)) {
    result = size > 0x7F80'0000 ? 0x7E00 : 0x7C00;
  } else if (size >= std::bit_cast<std::uint32_t>(0x1p-14F)) {
    // If rounding carries out of the mantissa, the carry correctly increments the exponent.
    result = (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
  } else {
    // The result is subnormal. Adding 0.5 rounds it correctly, because the last mantissa bit of
    // 0.5F is worth 2^-24, the same as the last bit of a subnormal float16.
    result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7FF;
  }
  return static_cast<Float16>(result | (bits >> 16 & 0x8000));
}

}  // namespace ingot::kernels
