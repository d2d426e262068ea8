// The outer loop that the elementwise kernels share. It handles broadcasting, and splits the work
// into rows along the innermost axis.
#pragma once

#include "kernels/elementwise/loops.h"
#include "kernels/layout/walk.h"

namespace ingot::kernels::elementwise {

// The element size in bytes of each input and of the output. An absent input has size zero.
struct Widths {
  std::array<std::uint8_t, 3> inputs;
  std::uint8_t output;
};

bool measure_rows(Axes axes, Widths widths, Footprint& footprint);
std::uint32_t count_row_tiles(Axes axes);
Status run_rows(const Call& call, Axes axes, Widths widths, RowFunction function, Range tiles,
                const void* context = nullptr);

}  // namespace ingot::kernels::elementwise
