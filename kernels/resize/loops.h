// The interface between the bilinear resize kernels and their SIMD inner loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/resize/resize_generated.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::resize {

// The arguments for interpolating one output row between two input rows, `top` and `bottom`.
struct Row {
  const std::byte* top;
  const std::byte* bottom;
  float down;  // The interpolation weight of the bottom row, against 1 - `down` for the top row.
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
