// The instruction sets that kernels have variants for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ingot {

// An instruction set. Add new ones only at the end. Within one architecture, a later set includes
// the earlier ones.
enum class Isa : std::uint8_t {
  kPortable,
  kSse,       // SSE2, the x86-64 baseline.
  kAvx2,      // AVX2 with FMA.
  kNeon,      // AArch64, or ARMv7 with NEON.
  kNeonDot,   // AArch64 with the dot-product instructions.
  kAvx512,    // AVX-512 F, BW, DQ and VL.
  kNeonI8mm,  // AArch64 with the dot-product and int8 matrix instructions.
  kDsp,       // Cortex-M4, M7 and M33.
  kHelium,    // Cortex-M55 and M85.
  kScalar,    // A 32-bit microcontroller with no SIMD instructions, such as the Cortex-M0 and M3.
  kRiscv,     // A 32-bit RISC-V microcontroller that can multiply, such as rv32imc.
};
// Lists every `Isa`. The array's type is spelled out because GCC 12 would put an array with a
// deduced type in RAM.
inline constexpr std::array<Isa, 11> kIsas{Isa::kPortable, Isa::kSse,    Isa::kAvx2,     Isa::kNeon,
                                           Isa::kNeonDot,  Isa::kAvx512, Isa::kNeonI8mm, Isa::kDsp,
                                           Isa::kHelium,   Isa::kScalar, Isa::kRiscv};

// Returns whether this build has kernel variants for `isa` and this CPU can run them.
bool is_available(Isa isa);

// Returns the fastest instruction set that is available in this build and on this CPU.
Isa best_isa();

std::string_view to_string(Isa isa);
std::optional<Isa> parse_isa(std::string_view name);

}  // namespace ingot
