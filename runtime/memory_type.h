// Finds memory in which a Cortex-M cannot run a plan.
//
// From the M3 on, the kernels and the compiler's own code load words from any address. Arm's manual
// allows that only in Normal memory and while CCR.UNALIGN_TRP is clear (ARMv7-M, sections A3.2.1
// and B3.1). Unless the MPU says otherwise, 0x40000000 to 0x5FFFFFFF and all from 0xA0000000 on is
// Device memory, and that is where an STM32 has its external SDRAM.
#pragma once

#include <ingot/status.h>

#include <cstddef>
#include <span>

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_UNALIGNED)
#define INGOT_HAS_MEMORY_TYPES
#endif

namespace ingot {

// False if an unaligned access to any of the bytes may fault. Unprivileged code cannot read the
// registers that tell, and always gets true.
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
