// IEEE 754's 16-bit floats, which are only stored.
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

// To the nearest, half to even.
inline Float16 halve(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  const std::uint32_t size = bits & 0x7FFF'FFFF;
  std::uint32_t result = 0;
  if (size >= std::bit_cast<std::uint32_t>(0x1p16F)) {
    result = size > 0x7F80'0000 ? 0x7E00 : 0x7C00;
  } else if (size >= std::bit_cast<std::uint32_t>(0x1p-14F)) {
    // A carry out of the digits raises the exponent, as it should.
    result = (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
  } else {
    // The last digit of a float near 0.5 is worth that of a subnormal float16.
    result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7FF;
  }
  return static_cast<Float16>(result | (bits >> 16 & 0x8000));
}

}  // namespace ingot::kernels
