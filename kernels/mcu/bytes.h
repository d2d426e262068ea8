// Copies and fills bytes on any machine. A microcontroller gets loops of its own, because the small
// embedded C library moves one byte at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/mcu/isa.h"

namespace ingot::mcu {

inline bool is_word_aligned(const void* p) { return reinterpret_cast<std::uintptr_t>(p) % 4 == 0; }

#if defined(INGOT_RISCV)
// A word at an aligned address, in memory of any type. Without `volatile`, the compiler would turn
// a loop over such words back into a call of the C library.
using AnyWord [[gnu::may_alias]] = volatile std::uint32_t;
#endif

inline void copy(std::byte* to, const std::byte* from, std::size_t count) {
#if defined(INGOT_HELIUM)
  asm volatile(
      "wlstp.8 lr, %2, 2f\n"
      "1: vldrb.8 q0, [%1], #16\n"
      "vstrb.8 q0, [%0], #16\n"
      "letp lr, 1b\n"
      "2:"
      : "+r"(to), "+r"(from)
      : "r"(count)
      : "lr", "q0", "memory");
#elif defined(INGOT_MCU) && defined(__thumb__)
  const std::byte* const end = from + count;
  if (count >= 16 && is_word_aligned(to) && is_word_aligned(from)) {
    for (const std::byte* const last = end - count % 16; from != last;) {
      asm volatile("ldmia %1!, {r2, r3, r4, r5}\n stmia %0!, {r2, r3, r4, r5}"
                   : "+l"(to), "+l"(from)::"r2", "r3", "r4", "r5", "memory");
    }
  }
#if defined(__ARM_FEATURE_UNALIGNED)
  for (; end - from >= 16; from += 16, to += 16) std::memcpy(to, from, 16);
  for (; end - from >= 4; from += 4, to += 4) std::memcpy(to, from, 4);
#else
  for (; end - from >= 4; from += 4, to += 4) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) to[i] = from[i];
  }
#endif
  // Without `volatile`, the compiler would turn this loop back into a call of `memcpy`.
  for (volatile std::byte* last = to; from != end;) *last++ = *from++;
#elif defined(INGOT_RISCV)
  const std::byte* const end = from + count;
  if (count >= 16 && is_word_aligned(to) && is_word_aligned(from)) {
    for (const std::byte* const last = end - count % 16; from != last; from += 16, to += 16) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i)
        reinterpret_cast<AnyWord*>(to)[i] = reinterpret_cast<const AnyWord*>(from)[i];
    }
  }
  volatile std::byte* next = to;
  for (const std::byte* const last = end - count % 4; from != last; from += 4, next += 4) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) next[i] = from[i];
  }
  while (from != end) *next++ = *from++;
#else
  std::memcpy(to, from, count);
#endif
}

inline void fill(std::byte* to, std::byte value, std::size_t count) {
#if defined(INGOT_HELIUM)
  asm volatile(
      "vdup.8 q0, %3\n"
      "wls lr, %1, 2f\n"
      "1: .rept 4\n vstrb.8 q0, [%0], #16\n .endr\n"
      "le lr, 1b\n"
      "2: wlstp.8 lr, %2, 4f\n"
      "3: vstrb.8 q0, [%0], #16\n"
      "letp lr, 3b\n"
      "4:"
      : "+&r"(to)
      : "r"(count / 64), "r"(count % 64), "r"(value)
      : "lr", "q0", "memory");
#elif defined(INGOT_RISCV) || (defined(INGOT_MCU) && defined(__thumb__))
  // Without `volatile`, the compiler would turn these loops back into calls of `memset`.
  volatile std::byte* next = to;
  for (; count != 0 && !is_word_aligned(const_cast<std::byte*>(next)); --count) *next++ = value;
  const std::uint32_t word = static_cast<std::uint8_t>(value) * 0x0101'0101U;
  for (const auto* const last = next + count / 16 * 16; next != last;) {
#if defined(INGOT_RISCV)
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i, next += 4) *reinterpret_cast<AnyWord*>(next) = word;
#else
    asm volatile("stmia %0!, {%1}\n stmia %0!, {%1}\n stmia %0!, {%1}\n stmia %0!, {%1}"
                 : "+&l"(next)
                 : "l"(word)
                 : "memory");
#endif
  }
  for (count %= 16; count != 0; --count) *next++ = value;
#else
  std::memset(to, static_cast<int>(value), count);
#endif
}

}  // namespace ingot::mcu
