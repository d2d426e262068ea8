#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/layout/window.h"
#include "kernels/pool/variants.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::pool {

// A step's operands and parameters, as pool.fbs names them.
struct Pooling {
  const std::byte* image;
  std::byte* output;
  std::uint32_t channels;
  float min;
  float max;
  std::int32_t lowest;
  std::int32_t highest;
  std::int32_t input_zero_point;
  std::int32_t output_zero_point;
  float scale;
  // What a mean divides by in the present stretch; at least one.
  std::uint32_t divisor;
};

using Loop = void (*)(const Pooling& pooling, const Stretch& stretch);

struct Loops {
  Loop float_max;
  Loop float_mean;
  Loop int8_max;
  Loop int8_mean;
  Loop int8_scaled_mean;
};
INGOT_VARIANTS(Loops, loops_for)

// For Cortex-M: the largest, or else the plain sum, of a stretch's taps in four int8 channels from
// `x` on. A sum takes at most kMostCoreTaps.
std::array<std::int32_t, 4> fold_on_core(const std::int8_t* x, const Stretch& stretch,
                                         bool takes_largest);

}  // namespace ingot::kernels::pool
