#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/resize/resize_generated.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::resize {

// One row of the output, from two of the input.
struct Row {
  const std::byte* top;
  const std::byte* bottom;
  float down;  // The weight of the bottom row.
  std::span<const fb::Blend> columns;
  std::byte* output;
  std::uint32_t channels;
  std::int32_t input_zero_point;
  std::int32_t output_zero_point;
  float scale;
  bool rounds_half_up;
};

using Loop = void (*)(const Row& row);

struct Loops {
  Loop floats;
  Loop int8;
  Loop fixed;
};
INGOT_VARIANTS(Loops, loops_for)

}  // namespace ingot::kernels::resize
