// Selects the instruction set whose kernel variants a Cortex-M build contains. A core has at most
// one such set beyond the portable code, so the compiler's flags choose it.
#pragma once

#include <ingot/isa.h>

#if defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE == 3
#define INGOT_HELIUM
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && defined(__ARM_FEATURE_DSP)
#define INGOT_DSP
#endif

namespace ingot::cortex_m {

#if defined(INGOT_HELIUM)
inline constexpr Isa kIsa = Isa::kHelium;
#elif defined(INGOT_DSP)
inline constexpr Isa kIsa = Isa::kDsp;
#else
inline constexpr Isa kIsa = Isa::kPortable;
#endif
inline constexpr bool kHasVariant = kIsa != Isa::kPortable;

// Returns whether the Cortex-M variants for `isa` have tuned code to requantise a step's int32
// sums. If not, they still compute the sums with tuned code, and requantise each with portable
// code. `has_full_range` means that the output is clamped only to the whole int8 range.
constexpr bool requantizes_fast(Isa isa, bool has_bias, bool rounds_twice, bool has_full_range) {
  return has_bias && (isa == Isa::kHelium || (rounds_twice && has_full_range));
}

}  // namespace ingot::cortex_m
