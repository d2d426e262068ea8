// Detects which instruction sets this CPU supports, and converts their names to and from text.
#include <ingot/isa.h>

#include "base/x86_features.h"
#include "kernels/mcu/isa.h"
#include "kernels/simd/dispatch.h"

#if defined(__linux__)
#include <sys/auxv.h>
#endif

namespace ingot {
namespace {

#if defined(INGOT_SIMD_X86)

bool has(Isa isa) {
  return isa == Isa::kSse || (isa == Isa::kAvx2 && x86::has(x86::kAvx2)) ||
         (isa == Isa::kAvx512 && x86::has(x86::kAvx512));
}

#elif defined(INGOT_SIMD_AARCH64) && defined(__linux__)

bool has(Isa isa) {
  const bool has_dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  return isa == Isa::kNeon || (isa == Isa::kNeonDot && has_dot) ||
         (isa == Isa::kNeonI8mm && has_dot && (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0);
}

#elif defined(INGOT_SIMD_AARCH64)

bool has(Isa isa) { return isa == Isa::kNeon; }

#elif defined(INGOT_SIMD_ARMV7)

bool has(Isa isa) { return isa == Isa::kNeon && (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) != 0; }

#else

bool has(Isa /*isa*/) { return false; }

#endif

}  // namespace

bool is_available(Isa isa) { return isa == Isa::kPortable || isa == mcu::kIsa || has(isa); }

Isa best_isa() {
  Isa best = mcu::kIsa;
  for (const Isa isa : kIsas) {
    if (has(isa)) best = isa;
  }
  return best;
}

std::string_view to_string(Isa isa) {
  // Characters in place take half the flash of a table of views.
  static constexpr char kNames[kIsas.size()][9]{"portable", "sse",    "avx2",     "neon",
                                                "neondot",  "avx512", "neoni8mm", "dsp",
                                                "helium",   "scalar", "riscv"};
  return kNames[static_cast<std::size_t>(isa)];
}

std::optional<Isa> parse_isa(std::string_view name) {
  for (const Isa isa : kIsas) {
    if (to_string(isa) == name) return isa;
  }
  return std::nullopt;
}

}  // namespace ingot
