// Run-time choice among a family's SIMD variants.
//
// A family describes its inner loops as a struct of function pointers. Its `simd*.cpp` is compiled
// once for each instruction set (see "kernels/simd/begin.h") and fills one such struct each time.
// The outer loops are compiled once, for the baseline CPU, and serve them all.
#pragma once

#include <ingot/isa.h>

// The build defines INGOT_SIMD_X86, INGOT_SIMD_AARCH64 or INGOT_SIMD_ARMV7 where it has variants.
#if defined(INGOT_SIMD_X86)
#define INGOT_FOR_EACH_ISA(X, ...) X(sse, kSse, __VA_ARGS__) X(avx2, kAvx2, __VA_ARGS__)
#elif defined(INGOT_SIMD_AARCH64)
#define INGOT_FOR_EACH_ISA(X, ...) X(neon, kNeon, __VA_ARGS__) X(neondot, kNeonDot, __VA_ARGS__)
#elif defined(INGOT_SIMD_ARMV7)
#define INGOT_FOR_EACH_ISA(X, ...) X(neon, kNeon, __VA_ARGS__)
#else
#define INGOT_FOR_EACH_ISA(X, ...)
#endif

namespace ingot {
#if defined(INGOT_SIMD_X86) || defined(INGOT_SIMD_AARCH64) || defined(INGOT_SIMD_ARMV7)
inline constexpr bool kHasVariants = true;
#else
inline constexpr bool kHasVariants = false;
#endif
}  // namespace ingot

// The arguments are names, and the tables are constinit.
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-dynamic-static-initializers)
#define INGOT_DECLARE_VARIANT(space, id, Loops) \
  namespace space {                             \
  extern constinit const Loops k##Loops;        \
  }
#define INGOT_CHOOSE_VARIANT(space, id, Loops) \
  if (isa == Isa::id) return &space::k##Loops;

// Declares `sse::kLoops`, `avx2::kLoops` and so on, and a function `choose(isa)` that returns one
// of them, or null for the portable kernel.
#define INGOT_VARIANTS(Loops, choose)                    \
  INGOT_FOR_EACH_ISA(INGOT_DECLARE_VARIANT, Loops)       \
  inline const Loops* choose([[maybe_unused]] Isa isa) { \
    INGOT_FOR_EACH_ISA(INGOT_CHOOSE_VARIANT, Loops)      \
    return nullptr;                                      \
  }
// NOLINTEND(bugprone-macro-parentheses, bugprone-dynamic-static-initializers)
