// The geometry of convolution and pooling. The borders are dealt with here, so that an inner loop
// sees only a rectangle of taps that are all inside the image.
#pragma once

#include <ingot/kernel.h>

#include <cstddef>
#include <cstdint>

#include "kernels/common/window_generated.h"

namespace ingot {

// Whether no position overflows. The rest of this file requires it.
bool is_valid(const fb::Window& window);

Count input_pixels(const fb::Window& window);
Count output_pixels(const fb::Window& window);
Count count_taps(const fb::Window& window);

// The taps of one output that lie on the image, or within `before` and `after` of it.
Range taps_within(const fb::Sweep& sweep, std::uint32_t output, std::uint32_t before = 0,
                  std::uint32_t after = 0);

// Neighbouring output pixels of one row that have the same taps on the image: the row's whole
// interior, or one pixel of a border.
struct Stretch {
  Range pixels;  // Counted through the whole batch.
  // Of its first pixel, in the output.
  std::uint32_t row;
  std::uint32_t column;
  Range tap_rows;
  Range tap_columns;
  // In input elements: where the first pixel's first tap on the image is, and the distances between
  // taps and between pixels.
  std::size_t origin;
  std::size_t row_step;
  std::size_t column_step;
  std::size_t pixel_step;

  constexpr std::uint32_t taps() const { return tap_rows.size() * tap_columns.size(); }
  constexpr bool has_tap(std::uint32_t y, std::uint32_t x) const {
    return y - tap_rows.begin < tap_rows.size() && x - tap_columns.begin < tap_columns.size();
  }
  // Where channel 0 under such a tap is.
  constexpr std::size_t at(std::uint32_t pixel, std::uint32_t y, std::uint32_t x) const {
    return origin + (pixel - pixels.begin) * pixel_step + (y - tap_rows.begin) * row_step +
           (x - tap_columns.begin) * column_step;
  }
};

// The longest stretch that `pixels` begin with.
Stretch first_stretch(const fb::Window& window, std::uint32_t channels, Range pixels);

template <typename Visit>
void for_each_stretch(const fb::Window& window, std::uint32_t channels, Range pixels, Visit visit) {
  while (pixels.begin < pixels.end) {
    const Stretch stretch = first_stretch(window, channels, pixels);
    visit(stretch);
    pixels.begin = stretch.pixels.end;
  }
}

}  // namespace ingot
