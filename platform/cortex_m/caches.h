// Controls the level 1 caches of the Cortex-M7, M55 and M85, which are disabled after a reset.
#pragma once

#include "platform/cortex_m/core.h"

namespace ingot::platform::caches {

inline constexpr std::uintptr_t kControl = 0xE000'ED14;  // CCR
inline constexpr std::uint32_t kDataCacheOn = 1U << 16;
inline constexpr std::uint32_t kInstructionCacheOn = 1U << 17;
inline constexpr std::uintptr_t kLineBytes = 32;

// True once the data cache is enabled. Until then `flush` must do nothing, because a disabled cache
// holds garbage that must not be written to memory.
inline bool needs_flushes = false;

// Returns true on a core that can have caches: the M7, M55 or M85. Other cores do not have the
// cache registers. If one of these three was built without a cache, it ignores writes to them.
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

// Enables the instruction cache, which is always safe because the firmware never modifies its code.
// Also notes whether the port or a boot loader has enabled the data cache. The start-up code calls
// this after `port::start`.
inline void start() {
  constexpr std::uintptr_t kInvalidateInstructions = 0xE000'EF50;  // ICIALLU
  if (!are_possible()) return;
  if ((reg(kControl) & kDataCacheOn) != 0) needs_flushes = true;
  reg(kInvalidateInstructions) = 0;
  switch_on(kInstructionCacheOn);
}

// Enables the data cache. A port may call this from `port::start`. The platform keeps the plan
// slots coherent, but the port must do the same for any memory that it shares with DMA or another
// core. That is why the data cache is not enabled by default.
inline void enable_data_cache() {
  constexpr std::uintptr_t kSize = 0xE000'ED80;                   // CCSIDR
  constexpr std::uintptr_t kSelect = 0xE000'ED84;                 // CSSELR
  constexpr std::uintptr_t kInvalidateBySetAndWay = 0xE000'EF60;  // DCISW
  // Do nothing if the cache is already enabled, because invalidating it would discard dirty lines.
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

// Cleans and invalidates the data cache lines that cover `bytes` bytes from `first`. Pending writes
// reach memory, and the next read sees whatever a flash controller has written there.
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
