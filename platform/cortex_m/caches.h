// The level 1 caches of the Cortex-M7, M55 and M85, which are off after a reset.
#pragma once

#include "platform/cortex_m/core.h"

namespace ingot::platform::caches {

inline constexpr std::uintptr_t kControl = 0xE000'ED14;  // CCR
inline constexpr std::uint32_t kDataCacheOn = 1U << 16;
inline constexpr std::uint32_t kInstructionCacheOn = 1U << 17;
inline constexpr std::uintptr_t kLineBytes = 32;

// Whether `flush` has work to do. A cache that is off holds random lines, which must stay in it.
inline bool needs_flushes = false;

// Other cores lack the registers. If one of these was made without a cache, it ignores the writes.
inline bool are_possible() {
#if defined(__ARM_ARCH_7EM__) || defined(__ARM_ARCH_8M_MAIN__) || defined(__ARM_ARCH_8_1M_MAIN__)
  constexpr std::uintptr_t kCpuId = 0xE000'ED00;
  constexpr std::uint32_t kM7 = 0xC27, kM55 = 0xD22, kM85 = 0xD23;
  const std::uint32_t part = reg(kCpuId) >> 4 & 0xFFF;
  return part == kM7 || part == kM55 || part == kM85;
#else
  return false;
#endif
}

inline void switch_on(std::uint32_t cache) {
  synchronize();
  reg(kControl) = reg(kControl) | cache;
  synchronize();
}

// Start-up calls this after the port's `start`. The instruction cache is always safe, because no
// code changes while the firmware runs. The port or a boot loader may have enabled the data cache.
inline void start() {
  constexpr std::uintptr_t kInvalidateInstructions = 0xE000'EF50;  // ICIALLU
  if (!are_possible()) return;
  if ((reg(kControl) & kDataCacheOn) != 0) needs_flushes = true;
  reg(kInvalidateInstructions) = 0;
  switch_on(kInstructionCacheOn);
}

// For a port's `start`. The platform keeps the slots coherent. The port must do so for any memory
// that it shares with DMA or with another core, which is why this is no default.
inline void enable_data_cache() {
  constexpr std::uintptr_t kSize = 0xE000'ED80;                   // CCSIDR
  constexpr std::uintptr_t kSelect = 0xE000'ED84;                 // CSSELR
  constexpr std::uintptr_t kInvalidateBySetAndWay = 0xE000'EF60;  // DCISW
  // Invalidating a cache that is in use would discard what was written to it.
  if (!are_possible() || (reg(kControl) & kDataCacheOn) != 0) return;
  reg(kSelect) = 0;
  synchronize();
  const std::uint32_t size = reg(kSize);
  const std::uint32_t last_set = size >> 13 & 0x7FFF;
  const std::uint32_t last_way = size >> 3 & 0x3FF;
  for (std::uint32_t set = 0; set <= last_set; ++set) {
    for (std::uint32_t way = 0; way <= last_way; ++way)
      reg(kInvalidateBySetAndWay) = way << 30 | set << 5;
  }
  switch_on(kDataCacheOn);
  needs_flushes = true;
}

// Writes any of these bytes that wait in the data cache to memory, and drops their lines. The next
// read then sees what a flash controller has put there.
inline void flush(const volatile void* first, std::size_t bytes) {
  constexpr std::uintptr_t kCleanAndInvalidate = 0xE000'EF70;  // DCCIMVAC
  if (!needs_flushes) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  synchronize();
  for (std::uintptr_t line = begin & ~(kLineBytes - 1); line < begin + bytes; line += kLineBytes)
    reg(kCleanAndInvalidate) = line;
  synchronize();
}

}  // namespace ingot::platform::caches
