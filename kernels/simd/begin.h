// Opens the part of a `simd*.cpp` that is compiled for the instruction set INGOT_ISA. The file
// closes it with INGOT_SIMD_END.
//
// Include this after every ordinary header. Their inline functions then stay at the baseline, so
// the linker cannot pick a copy that an older CPU cannot run; compiler flags could not promise
// that. Whatever comes after it must be in the namespace of INGOT_ISA or be a template over its
// types.
//
// Every instruction set offers the same small vocabulary, which sse.h documents.
//
// A unit holds several such files, and each must open the part again, so this has no `#pragma
// once`.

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
