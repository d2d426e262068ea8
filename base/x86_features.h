// Asks an x86 processor what it supports. `__builtin_cpu_supports` depends on the compiler's
// run-time library, and with Zig's it denies features that the processor has.
#pragma once

#if defined(__x86_64__) || defined(__i386__)

#include <cpuid.h>

#include <cstdint>

namespace ingot::x86 {

inline constexpr std::uint32_t kIsKnown = 1;
inline constexpr std::uint32_t kPclmul = 2;
inline constexpr std::uint32_t kAvx2 = 4;    // With FMA.
inline constexpr std::uint32_t kAvx512 = 8;  // Its parts F, BW, DQ and VL.

inline std::uint32_t detect_features() {
  const auto has_all = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (__get_cpuid(1, &a, &b, &c, &d) == 0) return kIsKnown;
  std::uint32_t features = kIsKnown | (has_all(c, bit_PCLMUL) ? kPclmul : 0);
  if (!has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA) || __get_cpuid_count(7, 0, &a, &b, &c, &d) == 0)
    return features;
  // XCR0 says which registers the operating system saves.
  constexpr unsigned kSavesYmm = 0x06;
  constexpr unsigned kSavesZmm = 0xE6;
  unsigned saved = 0;
  asm volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (has_all(saved, kSavesYmm) && has_all(b, bit_AVX2)) features |= kAvx2;
  if (has_all(saved, kSavesZmm) &&
      has_all(b, unsigned{bit_AVX512F | bit_AVX512BW | bit_AVX512DQ} | bit_AVX512VL))
    features |= kAvx512;
  return features;
}

// Keeps the answer, because CPUID is slow in a virtual machine.
inline bool has(std::uint32_t feature) {
  static std::uint32_t known = 0;
  std::uint32_t features = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (features == 0) {
    features = detect_features();
    __atomic_store_n(&known, features, __ATOMIC_RELAXED);
  }
  return (features & feature) != 0;
}

}  // namespace ingot::x86

#endif
