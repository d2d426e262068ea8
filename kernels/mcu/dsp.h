// The instructions of the Cortex-M DSP extension, which treat a word as two halves or four bytes.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/mcu/isa.h"

#if defined(INGOT_DSP)
#include <arm_acle.h>

namespace ingot::mcu {

inline std::int32_t four_bytes(const std::int8_t* p) {
  std::int32_t word = 0;
  std::memcpy(&word, p, sizeof word);
  return word;
}

// These sign-extend bytes 0 and 2 (even) or bytes 1 and 3 (odd) of `word` into the two 16-bit
// halves of the result. `odd_bytes` uses assembly because GCC would emit a separate rotate
// instruction.
inline std::int32_t even_bytes(std::int32_t word) { return __sxtb16(word); }
inline std::int32_t odd_bytes(std::int32_t word) {
  asm("sxtb16 %0, %1, ror #8" : "=r"(word) : "r"(word));
  return word;
}
// These overloads sign-extend the even or odd bytes of `word`, and add each to the matching 16-bit
// half of `offsets`.
inline std::int32_t even_bytes(std::int32_t word, std::int32_t offsets) {
  return __sxtab16(offsets, word);
}
inline std::int32_t odd_bytes(std::int32_t word, std::int32_t offsets) {
  asm("sxtab16 %0, %2, %1, ror #8" : "=r"(word) : "r"(word), "r"(offsets));
  return word;
}

// Returns `word` with the upper byte of each 16-bit half cleared.
inline std::uint32_t low_bytes(std::int32_t word) {
  std::uint32_t result = 0;
  asm("uxtb16 %0, %1" : "=r"(result) : "r"(word));
  return result;
}

inline std::int32_t halves(std::int32_t low, std::int32_t high) {
  asm("pkhbt %0, %1, %2, lsl #16" : "=r"(low) : "r"(low), "r"(high));
  return low;
}
inline std::int32_t in_both_halves(std::int32_t x) { return halves(x, x); }

inline std::int32_t in_all_bytes(std::int32_t x) {
  return static_cast<std::int32_t>(static_cast<std::uint8_t>(x) * 0x0101'0101U);
}

// These compare four pairs of signed bytes, and return the larger or the smaller of each pair.
inline std::int32_t larger_bytes(std::int32_t a, std::int32_t b) {
  std::int32_t result = 0;
  asm("ssub8 %0, %1, %2\n sel %0, %1, %2" : "=&r"(result) : "r"(a), "r"(b) : "cc");
  return result;
}
inline std::int32_t smaller_bytes(std::int32_t a, std::int32_t b) {
  std::int32_t result = 0;
  asm("ssub8 %0, %1, %2\n sel %0, %2, %1" : "=&r"(result) : "r"(a), "r"(b) : "cc");
  return result;
}

// Returns addend + a * b / 2^32, with halves rounded up.
inline std::int32_t add_high_product(std::int32_t addend, std::int32_t a, std::int32_t b) {
  asm("smmlar %0, %1, %2, %3" : "=r"(addend) : "r"(a), "r"(b), "r"(addend));
  return addend;
}

}  // namespace ingot::mcu
#endif
