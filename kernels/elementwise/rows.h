// The outer loop of every elementwise entry: broadcasting, cut into rows.
#pragma once

#include "kernels/elementwise/loops.h"
#include "kernels/layout/walk.h"

namespace ingot::kernels::elementwise {

// The sizes of the elements; zero for an absent input.
struct Widths {
  std::array<std::uint8_t, 3> inputs;
  std::uint8_t output;
};

bool measure_rows(Axes axes, Widths widths, Footprint& footprint);
std::uint32_t count_row_tiles(Axes axes);
Status run_rows(const Call& call, Axes axes, Widths widths, RowFunction function, Range tiles,
                const void* context = nullptr);

}  // namespace ingot::kernels::elementwise
