// Helpers for board ports, which use only features of a RISC-V core in machine mode.
#pragma once

#include <ingot/slot_store.h>

#include <cstdint>
#include <cstring>

// Wraps assembly that uses control and status registers. Those are an extension that `-march` must
// not name, since GCC 12 would then find none of its libraries.
#define INGOT_WITH_CSRS(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop"

namespace ingot::platform {

template <typename T = std::uint32_t>
volatile T& reg(std::uintptr_t address) {
  return *reinterpret_cast<volatile T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Returns the core's 64-bit cycle counter.
inline std::uint64_t machine_cycles() {
  while (true) {
    std::uint32_t high = 0;
    std::uint32_t low = 0;
    std::uint32_t high_after = 0;
    asm volatile(INGOT_WITH_CSRS("csrr %0, mcycleh\n csrr %1, mcycle\n csrr %2, mcycleh")
                 : "=r"(high), "=r"(low), "=r"(high_after));
    if (high == high_after) return std::uint64_t{high} << 32 | low;
  }
}

// Sleeps until the chip's interrupt controller has an interrupt pending. That only wakes the core,
// and no handler runs.
inline void sleep_until_interrupt() {
  constexpr std::uint32_t kExternal = 1 << 11;
  asm volatile(INGOT_WITH_CSRS("csrs mie, %0\n wfi\n csrc mie, %0")::"r"(kExternal) : "memory");
}

// RISC-V has no standard caches of flash, and no standard report of an unreadable word. So a port
// whose chip has those deals with them in `erase`, `program` and `try_read_flash`.
namespace caches {
inline void flush(const void* /*address*/, std::size_t /*bytes*/) {}
}  // namespace caches
inline bool read_catching_faults(const std::byte* address, Flash::Block& block) {
  std::memcpy(block.data(), address, block.size());
  return true;
}
inline void forget_read_faults(const std::byte* /*erased*/) {}

}  // namespace ingot::platform
