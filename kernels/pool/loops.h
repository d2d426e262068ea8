// The interface between the pooling kernels and their tuned inner loops.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/layout/window.h"
#include "kernels/pool/variants.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::pool {

// The operands and parameters of a pooling step. pool.fbs describes the fields of the same names.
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
  // The number of taps that a mean divides by in the current stretch. It is at least 1.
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

// The Cortex-M inner loop. For the four int8 channels that start at `x`, it returns the maximum
// over the stretch's taps if `takes_largest`, and otherwise their sum, with no zero point
// subtracted. A sum may cover at most `kMostCoreTaps` taps.
std::array<std::int32_t, 4> fold_on_core(const std::int8_t* x, const Stretch& stretch,
                                         bool takes_largest);

}  // namespace ingot::kernels::pool
