// Copies the patches of an int8 convolution into a microcontroller's strip.
#pragma once

#include "kernels/layout/window.h"
#include "kernels/matmul/mcu.h"

namespace ingot::kernels::conv {

// Where a group's inputs are, and how they are laid out in a patch.
struct Patch {
  const std::int8_t* image;
  std::uint32_t inputs;
  std::uint32_t channels_in_image;
  std::int8_t padding;
};

// Stages the patches of `pixels`, and calls `multiply(rows, first_result)` for each filled strip.
template <typename Multiply>
[[gnu::always_inline]] inline void for_each_strip(const matmul::McuProduct& product,
                                                  const fb::Window& window, const Patch& patch,
                                                  Range pixels, Multiply multiply) {
  constexpr std::uint32_t kRows = matmul::kMcuInt8.staged_rows;
  const std::uint32_t inputs = patch.inputs;
  const std::uint32_t line = window.columns().taps() * inputs;
  Range rows;  // The rows of the strip that were staged last.
  for_each_stretch(window, patch.channels_in_image, pixels, [&](const Stretch& s) {
    const bool has_padding = s.taps() * inputs != product.depth;
    // If the taps of a window's row are adjacent in memory, they are copied as a single run.
    const std::uint32_t together = s.column_step == inputs ? s.tap_columns.size() : 1;
    const std::uint32_t apart = s.taps() == 0 ? 0 : together == 1 ? s.tap_columns.size() : 1;
    const std::uint32_t first = s.tap_rows.begin * line + s.tap_columns.begin * inputs;
    matmul::McuProduct::Runs runs{nullptr,    s.pixel_step, together * inputs, 0, s.tap_rows.size(),
                                  s.row_step, line};
    std::size_t corner = s.origin;
    for (std::uint32_t pixel = s.pixels.begin; pixel != s.pixels.end;) {
      rows = {rows.end, std::min(kRows, rows.end + s.pixels.end - pixel)};
      if (has_padding) product.fill(rows, patch.padding);
      for (std::uint32_t x = 0; x < apart; ++x) {
        runs.inputs = patch.image + corner + x * s.column_step;
        runs.first = first + x * inputs;
        product.stage(rows, runs);
      }
      pixel += rows.size();
      corner += rows.size() * s.pixel_step;
      if (rows.end != kRows && pixel != pixels.end) continue;
      multiply(rows.end, (pixel - rows.end) * product.output.stride + product.channels.begin);
      rows.end = 0;
    }
  });
}

}  // namespace ingot::kernels::conv
