// Scalar overloads of the operations that the SIMD vector types offer. With them, one template
// serves as both the portable definition of a function and its SIMD variants.
#pragma once

#include <bit>
#include <cstdint>

// A header of such templates declares them in a namespace called INGOT_ISA. Each instruction set
// then has a copy of its own, even in an export, where all are in one translation unit.
#ifndef INGOT_ISA
#define INGOT_ISA portable
#endif

namespace ingot::simd {

namespace portable {}
using namespace portable;

// This is deliberately not fused. It rounds twice, so that the portable kernels give the same bits
// on every host.
inline float multiply_add(float a, float b, float c) { return a * b + c; }
#if defined(__SOFTFP__)
// With no FPU, comparing the bits is several times as fast as the library's comparison.
inline bool is_nan(float x) { return std::bit_cast<std::uint32_t>(x) << 1 > 0xFF00'0000; }
inline bool is_less(float a, float b) {
  const auto key = [](float x) {
    const auto bits = std::bit_cast<std::int32_t>(x);
    return ((bits & INT32_MAX) ^ (bits >> 31)) - (bits >> 31);
  };
  return key(a) < key(b) && !is_nan(a) && !is_nan(b);
}
#else
inline bool is_nan(float x) { return __builtin_isnan(x) != 0; }
inline bool is_less(float a, float b) { return a < b; }
#endif
inline float at_least(float x, float low) { return is_less(x, low) ? low : x; }
inline float at_most(float x, float high) { return is_less(high, x) ? high : x; }
inline float square_root(float x) { return __builtin_sqrtf(x); }
inline float select(bool condition, float a, float b) { return condition ? a : b; }
inline std::int32_t bits_of(float x) { return std::bit_cast<std::int32_t>(x); }
inline float from_bits(std::int32_t bits) { return std::bit_cast<float>(bits); }

inline float to_float(std::int32_t x) { return static_cast<float>(x); }
inline std::int32_t at_least(std::int32_t x, std::int32_t low) { return x < low ? low : x; }
inline std::int32_t at_most(std::int32_t x, std::int32_t high) { return x > high ? high : x; }
inline std::int32_t select(bool condition, std::int32_t a, std::int32_t b) {
  return condition ? a : b;
}
inline std::int32_t multiply_short(std::int32_t a, std::int32_t b) { return a * b; }

}  // namespace ingot::simd
