// The interface between the float32 LSTM and GRU kernels and their SIMD inner loops.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/simd/dispatch.h"

namespace ingot::kernels::recurrent {

enum class Cell : std::uint8_t { kLstmCell, kLstmHidden, kGru };

// The arguments for updating `count` consecutive units in one row of the batch. In `x` and `h`, a
// unit's values for successive gates are `gate_stride` elements apart.
struct Units {
  const float* x;
  const float* h;
  std::size_t gate_stride;
  const float* state;
  float* results;
  std::uint32_t count;
};

struct Loops {
  // The inner loop for each kind of cell, indexed by `Cell`.
  std::array<void (*)(const Units& units), 3> cells;
};
INGOT_VARIANTS(Loops, loops_for)

}  // namespace ingot::kernels::recurrent
