// Chooses among a kernel family's SIMD variants at run time.
//
// A family describes its inner loops as a struct of function pointers. Its `simd*.cpp` is compiled
// once for each instruction set (see "kernels/simd/begin.h"), and defines one such struct each
// time. The outer loops are compiled once, for the baseline CPU, and call the inner loops of the
// chosen struct.
#pragma once

#include <ingot/isa.h>

// INGOT_FOR_EACH_ISA expands `X` once for each instruction set in this build. The build defines
// INGOT_SIMD_X86, INGOT_SIMD_AARCH64 or INGOT_SIMD_ARMV7 if it has SIMD variants.
#if defined(INGOT_SIMD_X86)
#define INGOT_FOR_EACH_ISA(X, ...) \
  X(sse, kSse, __VA_ARGS__) X(avx2, kAvx2, __VA_ARGS__) X(avx512, kAvx512, __VA_ARGS__)
#elif defined(INGOT_SIMD_AARCH64)
// The dot-product and i8mm extensions only help int8 products, which use INGOT_FOR_EACH_DOT. All
// other loops run the plain NEON code on those CPUs.
#define INGOT_FOR_EACH_ISA(X, ...) \
  X(neon, kNeon, __VA_ARGS__) X(neon, kNeonDot, __VA_ARGS__) X(neon, kNeonI8mm, __VA_ARGS__)
#define INGOT_FOR_EACH_DOT(X, ...) \
  X(neon, kNeon, __VA_ARGS__) X(neondot, kNeonDot, __VA_ARGS__) X(neoni8mm, kNeonI8mm, __VA_ARGS__)
#elif defined(INGOT_SIMD_ARMV7)
#define INGOT_FOR_EACH_ISA(X, ...) X(neon, kNeon, __VA_ARGS__)
#else
#define INGOT_FOR_EACH_ISA(X, ...)
#endif
#ifndef INGOT_FOR_EACH_DOT
#define INGOT_FOR_EACH_DOT INGOT_FOR_EACH_ISA
#endif

namespace ingot {
#if defined(INGOT_SIMD_X86) || defined(INGOT_SIMD_AARCH64) || defined(INGOT_SIMD_ARMV7)
inline constexpr bool kHasVariants = true;
#else
inline constexpr bool kHasVariants = false;
#endif

// Returns the instruction set to use for a loop over `count` elements. That is `isa`, except that
// AVX2 replaces AVX-512 if `count` is too small to fill a 16-lane vector.
constexpr Isa isa_for_width(Isa isa, std::uint32_t count) {
  return isa == Isa::kAvx512 && count < 16 ? Isa::kAvx2 : isa;
}
}  // namespace ingot

// Two checks are suppressed here. The macro arguments are names, which cannot be parenthesised, and
// the tables are constinit, so they have no dynamic initialiser.
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-dynamic-static-initializers)
#define INGOT_DECLARE_VARIANT(space, id, Loops) \
  namespace space {                             \
  extern constinit const Loops k##Loops;        \
  }
#define INGOT_CHOOSE_VARIANT(space, id, Loops) \
  if (isa == Isa::id) return &space::k##Loops;

// For a struct `Loops`, declares its instances `sse::kLoops`, `avx2::kLoops` and so on. Also
// defines a function `choose(isa)`, which returns the instance for `isa`, or null if the portable
// code must run.
#define INGOT_VARIANTS(Loops, choose) INGOT_VARIANTS_OF(INGOT_FOR_EACH_ISA, Loops, choose)
#define INGOT_VARIANTS_OF(FOR_EACH, Loops, choose)       \
  FOR_EACH(INGOT_DECLARE_VARIANT, Loops)                 \
  inline const Loops* choose([[maybe_unused]] Isa isa) { \
    FOR_EACH(INGOT_CHOOSE_VARIANT, Loops)                \
    return nullptr;                                      \
  }
// NOLINTEND(bugprone-macro-parentheses, bugprone-dynamic-static-initializers)
