// The geometry of convolution and pooling. The borders are dealt with here, so that an inner loop
// sees only a rectangle of taps that are all inside the image.
#pragma once

#include <ingot/kernel.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/layout/window_generated.h"

namespace ingot {

// Whether no position overflows. The rest of this file requires it.
bool is_valid(const fb::Window& window);

Count input_pixels(const fb::Window& window);
Count output_pixels(const fb::Window& window);
Count count_taps(const fb::Window& window);

// `output_pixels` for a step that has opened, where it cannot overflow.
inline std::uint32_t pixels_to_compute(const fb::Window& window) {
  return window.batch() * window.rows().output() * window.columns().output();
}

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

// Neighbouring output pixels of one image: whole rows, or part of one.
struct Rectangle {
  Range pixels;  // Counted through the whole batch.
  std::uint32_t image;
  Range rows;
  Range columns;
};

// The largest of at most `most` pixels that `pixels` begin with.
Rectangle first_rectangle(const fb::Window& window, Range pixels, std::uint32_t most);

// The positions along one axis that some outputs read, padding included, laid out so that every
// output finds its taps at the same distances. That is the image's own order, unless listing each
// output's taps in turn is shorter, or they must be adjacent and are not.
class Span {
 public:
  Span(const fb::Sweep& sweep, Range outputs, bool wants_adjacent_taps = false)
      : sweep_(sweep), first_(outputs.begin * sweep.stride() - sweep.before()) {
    const std::uint64_t listed = std::uint64_t{outputs.size()} * sweep.taps();
    const std::uint32_t in_order =
        (outputs.size() - 1) * sweep.stride() + (sweep.taps() - 1) * sweep.dilation() + 1;
    is_in_order_ = in_order <= listed && (!wants_adjacent_taps || sweep.dilation() == 1);
    size_ = is_in_order_ ? in_order : listed;
    is_on_image_ = first_ < sweep.input() && in_order <= sweep.input() - first_;
  }

  std::uint64_t size() const { return size_; }
  std::uint32_t output_step() const { return is_in_order_ ? sweep_.stride() : sweep_.taps(); }
  std::uint32_t tap_step() const { return is_in_order_ ? sweep_.dilation() : 1; }
  bool is_in_order() const { return is_in_order_; }
  bool has_padding() const { return !is_on_image_; }

  // Where on the image a position is. One before the image wraps around, and so is beyond it too.
  std::uint32_t source(std::uint32_t at) const {
    return first_ + (is_in_order_ ? at
                                  : at / sweep_.taps() * sweep_.stride() +
                                        at % sweep_.taps() * sweep_.dilation());
  }
  // For one in order: the positions that are on the image.
  Range inside() const {
    const std::int64_t first = static_cast<std::int32_t>(first_);
    const auto at = [&](std::int64_t source) {
      return static_cast<std::uint32_t>(
          std::clamp<std::int64_t>(source - first, 0, static_cast<std::int64_t>(size_)));
    };
    return {at(0), at(sweep_.input())};
  }

 private:
  const fb::Sweep& sweep_;
  std::uint32_t first_;
  std::uint64_t size_;
  bool is_in_order_;
  bool is_on_image_;
};

}  // namespace ingot
