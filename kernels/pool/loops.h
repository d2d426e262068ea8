// The interface between the pooling kernels and their tuned inner loops.
#pragma once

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

// The variant for a microcontroller, for each rule of rules.h. It leaves a few cases to the
// portable code, which is as fast for them, and then returns false.
template <typename Rule>
bool pool_on_mcu(const Pooling& pooling, const Stretch& stretch);

}  // namespace ingot::kernels::pool
