#include <ingot/isa.h>

#include "kernels/simd/variants.h"

#if defined(INGOT_SIMD_X86)
#include <cpuid.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

namespace ingot {
namespace {

#if defined(INGOT_SIMD_X86)

bool has(Isa isa) {
  if (isa != Isa::kAvx2) return isa == Isa::kSse;
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  constexpr unsigned kNeeded = bit_AVX | bit_FMA | bit_OSXSAVE;
  __cpuid(1, eax, ebx, ecx, edx);
  if ((ecx & kNeeded) != kNeeded) return false;
  // The operating system must save both halves of the registers.
  constexpr unsigned kXmmAndYmm = 0b110;
  asm volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  if ((eax & kXmmAndYmm) != kXmmAndYmm) return false;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_AVX2) != 0;
}

#elif defined(INGOT_SIMD_AARCH64) && defined(__linux__)

bool has(Isa isa) {
  return isa == Isa::kNeon || (isa == Isa::kNeonDot && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0);
}

#elif defined(INGOT_SIMD_AARCH64)

bool has(Isa isa) { return isa == Isa::kNeon; }

#elif defined(INGOT_SIMD_ARMV7)

bool has(Isa isa) {
  constexpr unsigned long kNeeded = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
  return isa == Isa::kNeon && (getauxval(AT_HWCAP) & kNeeded) == kNeeded;
}

#else

bool has(Isa /*isa*/) { return false; }

#endif

}  // namespace

bool is_available(Isa isa) { return isa == Isa::kPortable || has(isa); }

Isa best_isa() {
  Isa best = Isa::kPortable;
  for (const Isa isa : kIsas) {
    if (is_available(isa)) best = isa;
  }
  return best;
}

std::string_view to_string(Isa isa) {
  static constexpr std::array<std::string_view, kIsas.size()> kNames{"portable", "sse", "avx2",
                                                                     "neon", "neondot"};
  return kNames[static_cast<std::size_t>(isa)];
}

std::optional<Isa> parse_isa(std::string_view name) {
  for (const Isa isa : kIsas) {
    if (to_string(isa) == name) return isa;
  }
  return std::nullopt;
}

}  // namespace ingot
