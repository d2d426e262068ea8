// Detects memory that a Cortex-M cannot use for a plan, because unaligned accesses to it fault.
//
// On the Cortex-M3 and later, both the kernels and the code that the C++ compiler generates load
// words from unaligned addresses. Arm's manual allows that only in Normal memory, and only while
// CCR.UNALIGN_TRP is clear (ARMv7-M, sections A3.2.1 and B3.1). Unless the MPU overrides the
// default map, 0x40000000 to 0x5FFFFFFF and all addresses from 0xA0000000 up are Device memory, not
// Normal memory. That includes the external SDRAM of an STM32.
#pragma once

#include <ingot/status.h>

#include <cstddef>
#include <span>

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_UNALIGNED)
#define INGOT_HAS_MEMORY_TYPES
#endif

namespace ingot {

// Returns false if an unaligned access to any part of `bytes` may fault. In unprivileged code it
// always returns true, because such code cannot read the registers that describe the memory.
#if defined(INGOT_HAS_MEMORY_TYPES)
bool allows_unaligned_access(std::span<const std::byte> bytes);
#else
constexpr bool allows_unaligned_access(std::span<const std::byte> /*bytes*/) { return true; }
#endif

inline Status unaligned_access_faults(std::span<const std::byte> bytes) {
  return {.code = Code::kUnalignedAccessFaults,
          .value = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(bytes.data()))};
}

}  // namespace ingot
