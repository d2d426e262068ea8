// Defines INGOT_SIMD_BEGIN and INGOT_SIMD_END, which switch the instruction set INGOT_ISA on and
// off. It also includes the standard headers that SIMD code uses, so that their inline functions
// are compiled for the baseline CPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "kernels/math/scalar.h"

#define INGOT_PRAGMA(...) _Pragma(#__VA_ARGS__)
#if defined(__clang__)
#define INGOT_TARGET(features) \
  INGOT_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define INGOT_SIMD_END INGOT_PRAGMA(clang attribute pop)
#else
#define INGOT_TARGET(features) INGOT_PRAGMA(GCC push_options) INGOT_PRAGMA(GCC target(features))
#define INGOT_SIMD_END INGOT_PRAGMA(GCC pop_options)
#endif

// Fully unrolls the next loop, so that an array which the loop indexes can stay in registers.
#define INGOT_UNROLL INGOT_PRAGMA(GCC unroll 32)

#if defined(INGOT_ISA_sse)
#include <emmintrin.h>
#define INGOT_SIMD_BEGIN INGOT_TARGET("sse2")
#elif defined(INGOT_ISA_avx2)
#include <immintrin.h>
#define INGOT_SIMD_BEGIN INGOT_TARGET("avx2,fma,f16c")
#elif defined(INGOT_ISA_avx512)
// GCC 12's AVX-512 intrinsics use deliberately undefined values, which trigger this warning.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#define INGOT_SIMD_BEGIN INGOT_TARGET("avx512f,avx512bw,avx512dq,avx512vl,fma")
#else
#include <arm_neon.h>
#if defined(INGOT_ISA_neoni8mm)
#define INGOT_SIMD_BEGIN INGOT_TARGET("arch=armv8.2-a+dotprod+i8mm")
#elif defined(INGOT_ISA_neondot)
#define INGOT_SIMD_BEGIN INGOT_TARGET("arch=armv8.2-a+dotprod")
#elif defined(__aarch64__)
#define INGOT_SIMD_BEGIN INGOT_TARGET("+simd")
#elif defined(__clang__) && !defined(__ARM_NEON)
#error "On 32-bit ARM, Clang cannot turn NEON on for single functions: add -mfpu=neon, or use GCC"
#elif defined(__clang__)
#define INGOT_SIMD_BEGIN INGOT_TARGET("neon")
// GCC inlines a baseline function only into a function whose target has every baseline feature. So
// the cases below only add NEON to the baseline's FPU, and leave the architecture unchanged, even
// if it is ARMv6.
#elif defined(__ARM_NEON)
#define INGOT_SIMD_BEGIN INGOT_PRAGMA(GCC push_options)
#elif defined(__ARM_FEATURE_FMA)
#define INGOT_SIMD_BEGIN INGOT_TARGET("fpu=neon-vfpv4")
#elif __ARM_FP & 2
#define INGOT_SIMD_BEGIN INGOT_TARGET("fpu=neon-fp16")
#else
#define INGOT_SIMD_BEGIN INGOT_TARGET("fpu=neon")
#endif
#endif
