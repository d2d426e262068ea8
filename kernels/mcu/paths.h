// The paths through the kernels that many models never take. A direct export knows all its steps,
// so it states which paths they take, and the compiler drops the code of the others. Any other
// build has them all. tools/export/paths.cpp says when a step takes each.
#pragma once

#include <cstdint>

#include "kernels/mcu/isa.h"

namespace ingot::mcu {

enum class Path : std::uint8_t {
  kPartOfStep,  // A call of `run` with only some of the tiles.
  kOtherIsa,    // A call that asks for portable code.
  kPortableMatmul,
  kPortableConv,
  kPortablePool,
  kMatmulTiles,  // An int8 matrix product that is more than one row times packed weights.
  kRepacking,
  kSeveralMatrices,  // A batch of products, or a convolution with groups.
  kStrips,           // An int8 product of several rows, or a convolution.
  kWeightZeroPoint,
  kRoundingToEven,
  kOddFactors,    // Requantisation by factors that are not plain.
  kNarrowClamp,   // A clamp that is narrower than int8.
  kAnyDepthwise,  // An int8 depthwise convolution that DSP's sliding loop cannot take.
};

using Paths = std::uint32_t;
constexpr Paths only(Path path) { return Paths{1} << static_cast<unsigned>(path); }

// The export's paths hold only for the instruction set that it was made for.
#if defined(INGOT_PATHS)
inline constexpr Paths kPaths = kIsa == Isa{INGOT_PATHS_ISA} ? INGOT_PATHS : ~Paths{0};
#else
inline constexpr Paths kPaths = ~Paths{0};
#endif

constexpr bool has_path(Path path) { return (kPaths & only(path)) != 0; }

// Marks the start of `path`. If an export were wrong to leave it out, the processor would fault
// here, and not compute a wrong result.
[[gnu::always_inline]] inline void enter(Path path) {
  if (!has_path(path)) __builtin_trap();
}

}  // namespace ingot::mcu
