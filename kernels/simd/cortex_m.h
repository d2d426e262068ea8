// Helpers shared by the kernel variants for Cortex-M. On any other processor, a family's
// `cortex_m*.cpp` files compile to nothing.
#pragma once

#include <ingot/isa.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/math/requantize.h"

#include "kernels/simd/cortex_m_isa.h"

#if defined(INGOT_HELIUM)
#include <arm_mve.h>
#elif defined(INGOT_DSP)
#include <arm_acle.h>
#endif

// Marks a function whose whole body is one `asm` statement. The compiler adds no instructions to
// the function, but still manages its symbol. The assembly must not define a macro or a named
// label, because link-time optimisation may put several copies of Ingot in one assembly file, or
// put a function and its caller in different files.
#define INGOT_ASSEMBLY_FUNCTION \
  __attribute__((naked, aligned(4), no_instrument_function, no_stack_protector))

namespace ingot::cortex_m {

// The number of channels whose int32 sums are buffered on the stack before they are requantised.
inline constexpr std::uint32_t kChunk = 16;

// A block of int32 sums, for consecutive channels in up to three rows, and the destination of their
// int8 results. The rows of `values` start kChunk elements apart. If there is only one row, it may
// have more than kChunk channels.
struct Sums {
  const std::int32_t* values;
  std::uint32_t rows;
  std::uint32_t first_channel;
  std::uint32_t channels;
  std::int8_t* results;
  std::size_t result_stride;
};

// Adds `bias`, which may be null, to `sums`, requantises them and stores them at `sums.results`.
void finish(const Sums& sums, const std::int32_t* bias, const Requantizer& requantize);

// Copies like `memcpy`, and works on any machine. It has fast paths for Helium and DSP, because the
// `memcpy` of the small embedded C library copies one byte at a time.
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
#else
#if defined(INGOT_DSP)
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % 4 == 0) {
    for (; count >= 16; count -= 16)
      asm volatile("ldmia %1!, {r2, r3, r4, r5}\n stmia %0!, {r2, r3, r4, r5}"
                   : "+r"(to), "+r"(from)::"r2", "r3", "r4", "r5", "memory");
  }
#endif
  std::memcpy(to, from, count);
#endif
}

#if defined(INGOT_DSP)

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
inline std::int32_t in_both_halves(std::int32_t x) {
  return static_cast<std::int32_t>(static_cast<std::uint16_t>(x) * 0x10001U);
}

#endif

}  // namespace ingot::cortex_m
