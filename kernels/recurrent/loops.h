#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/simd/dispatch.h"

namespace ingot::kernels::recurrent {

enum class Cell : std::uint8_t { kLstmCell, kLstmHidden, kGru };

// Some neighbouring units of one row. The next gate of `x` and `h` lies `gate_stride` further on.
struct Units {
  const float* x;
  const float* h;
  std::size_t gate_stride;
  const float* state;
  float* results;
  std::uint32_t count;
};

struct Loops {
  // One for each `Cell`.
  std::array<void (*)(const Units& units), 3> cells;
};
INGOT_VARIANTS(Loops, loops_for)

}  // namespace ingot::kernels::recurrent
