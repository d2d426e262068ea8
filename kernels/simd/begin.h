// Starts the section of a `simd*.cpp` file that is compiled for the instruction set INGOT_ISA. That
// file ends the section with INGOT_SIMD_END.
//
// Include this after every ordinary header. The inline functions of those headers are then compiled
// for the baseline CPU, so the linker cannot pick a copy that an older CPU cannot run. Compiler
// flags could not guarantee that. All code after this header must be in a namespace named
// INGOT_ISA, or be a template over that instruction set's vector types.
//
// Every instruction set offers the same small set of vector operations, which sse.h documents.
//
// This header has no `#pragma once`, because one translation unit includes several `simd*.cpp`
// files and each of them must start the section again.

#include "kernels/simd/target.h"

INGOT_SIMD_BEGIN

#if defined(INGOT_ISA_sse)
#include "kernels/simd/sse.h"
#elif defined(INGOT_ISA_avx2)
#include "kernels/simd/avx2.h"
#elif defined(INGOT_ISA_avx512)
#include "kernels/simd/avx512.h"
#else
#include "kernels/simd/neon.h"
#endif

#include "kernels/simd/common.h"
