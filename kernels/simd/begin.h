// Opens the part of a `simd*.cpp` that is compiled for the instruction set INGOT_ISA. The file
// closes it with INGOT_SIMD_END.
//
// Include this after every ordinary header. Their inline functions then stay at the baseline, so
// the linker cannot pick a copy that an older CPU cannot run; compiler flags could not promise
// that. Whatever comes after it must be in the namespace of INGOT_ISA or be a template over its
// types.
//
// Every instruction set offers the same small vocabulary, which sse.h documents.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "kernels/simd/scalar.h"

#define INGOT_PRAGMA(...) _Pragma(#__VA_ARGS__)
#if defined(__clang__)
#define INGOT_TARGET(features) \
  INGOT_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define INGOT_SIMD_END INGOT_PRAGMA(clang attribute pop)
#else
#define INGOT_TARGET(features) INGOT_PRAGMA(GCC push_options) INGOT_PRAGMA(GCC target(features))
#define INGOT_SIMD_END INGOT_PRAGMA(GCC pop_options)
#endif

// For loops over an array that must live in registers.
#define INGOT_UNROLL INGOT_PRAGMA(GCC unroll 32)

#if defined(INGOT_ISA_sse)
#include <emmintrin.h>
INGOT_TARGET("sse2")
#include "kernels/simd/sse.h"
#elif defined(INGOT_ISA_avx2)
#include <immintrin.h>
INGOT_TARGET("avx2,fma")
#include "kernels/simd/avx2.h"
#elif defined(INGOT_ISA_avx512)
// GCC 12's own intrinsics start from a value that they leave undefined on purpose.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
INGOT_TARGET("avx512f,avx512bw,avx512dq,avx512vl,fma")
#include "kernels/simd/avx512.h"
#else
#include <arm_neon.h>
#if defined(INGOT_ISA_neoni8mm)
INGOT_TARGET("arch=armv8.2-a+dotprod+i8mm")
#elif defined(INGOT_ISA_neondot)
INGOT_TARGET("arch=armv8.2-a+dotprod")
#elif defined(__aarch64__)
INGOT_TARGET("+simd")
#elif defined(__clang__) && !defined(__ARM_NEON)
#error "On 32-bit ARM, Clang cannot turn NEON on for single functions: add -mfpu=neon, or use GCC"
#elif defined(__clang__)
INGOT_TARGET("neon")
// GCC inlines an ordinary function only into a target that has all of the baseline. So these only
// add NEON to the baseline's FPU, and leave the architecture as it is, even if that is ARMv6.
#elif defined(__ARM_NEON)
#pragma GCC push_options
#elif defined(__ARM_FEATURE_FMA)
INGOT_TARGET("fpu=neon-vfpv4")
#elif __ARM_FP & 2
INGOT_TARGET("fpu=neon-fp16")
#else
INGOT_TARGET("fpu=neon")
#endif
#include "kernels/simd/neon.h"
#endif

#include "kernels/simd/common.h"
