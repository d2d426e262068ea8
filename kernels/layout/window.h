// The geometry of convolution and pooling. A tap is one position within the sliding window. The
// code here handles the image's borders, so that an inner loop sees only a rectangle of taps that
// are all inside the image.
#pragma once

#include <ingot/kernel.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/layout/window_generated.h"

namespace ingot {

// Returns whether the window's sizes, strides and dilations are at least 1 and none of its
// positions overflows an int32. Everything else in this file requires a window that passes this
// check.
bool is_valid(const fb::Window& window);

// Fills in the extents of the image and of the output, and the work if each output has one product
// for each tap. Returns false if the window is invalid.
bool measure_window(const fb::Window& window, Count inputs, Count outputs,
                    std::uint8_t element_bytes, Footprint& footprint);

Count input_pixels(const fb::Window& window);
Count output_pixels(const fb::Window& window);
Count count_taps(const fb::Window& window);

// Returns `pointer + step`, for a loop that also takes its step after its last turn. A window's
// stride or dilation may be so much larger than its image that this wraps around.
template <typename T>
[[gnu::always_inline]] inline const T* stepped(const T* pointer, std::size_t step) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const T*>(reinterpret_cast<std::uintptr_t>(pointer) + step * sizeof(T));
}

// Returns the number of output pixels in the batch. Unlike `output_pixels`, this does not guard
// against overflow, so use it only for a step that `Plan::open` has accepted.
inline std::uint32_t pixels_to_compute(const fb::Window& window) {
  return window.batch() * window.rows().output() * window.columns().output();
}

// Returns the range of taps of output position `output` that fall inside the image. For this
// purpose the image is extended by `before` positions at its start and `after` at its end.
Range taps_within(const fb::Sweep& sweep, std::uint32_t output, std::uint32_t before = 0,
                  std::uint32_t after = 0);

// A stretch is a run of consecutive output pixels in one row, for all of which the same taps fall
// inside the image. It is either the interior of the row, or a single pixel at a border.
struct Stretch {
  Range pixels;  // Pixel indices, counted through the whole batch.
  // The output row and column of the stretch's first pixel.
  std::uint32_t row;
  std::uint32_t column;
  Range tap_rows;
  Range tap_columns;
  // These four are measured in input elements. `origin` is the offset of the first pixel's first
  // tap inside the image. The steps are the distances between vertically adjacent taps, between
  // horizontally adjacent taps, and between the windows of adjacent output pixels.
  std::size_t origin;
  std::size_t row_step;
  std::size_t column_step;
  std::size_t pixel_step;

  constexpr std::uint32_t taps() const { return tap_rows.size() * tap_columns.size(); }
  constexpr bool has_tap(std::uint32_t y, std::uint32_t x) const {
    return y - tap_rows.begin < tap_rows.size() && x - tap_columns.begin < tap_columns.size();
  }
  // Returns the input offset of channel 0 at tap (`y`, `x`) of output pixel `pixel`. The tap must
  // satisfy `has_tap`.
  constexpr std::size_t at(std::uint32_t pixel, std::uint32_t y, std::uint32_t x) const {
    return origin + (pixel - pixels.begin) * pixel_step + (y - tap_rows.begin) * row_step +
           (x - tap_columns.begin) * column_step;
  }
};

// Returns the longest stretch that starts at `pixels.begin` and stays within `pixels`.
Stretch first_stretch(const fb::Window& window, std::uint32_t channels, Range pixels);

template <typename Visit>
void for_each_stretch(const fb::Window& window, std::uint32_t channels, Range pixels, Visit visit) {
  while (pixels.begin < pixels.end) {
    const Stretch stretch = first_stretch(window, channels, pixels);
    visit(stretch);
    pixels.begin = stretch.pixels.end;
  }
}

// A rectangle of consecutive output pixels in one image. It is either some whole rows, or part of
// one row.
struct Rectangle {
  Range pixels;  // Pixel indices, counted through the whole batch.
  std::uint32_t image;
  Range rows;
  Range columns;
};

// Returns a rectangle of at most `most` pixels that starts at `pixels.begin` and stays within
// `pixels`. Its size is chosen so that repeated calls give few rectangles, of nearly equal size.
Rectangle first_rectangle(const fb::Window& window, Range pixels, std::uint32_t most);

// Lists the input positions along one axis, including padding, that a range of outputs reads. In
// the list, every output finds its taps at the same relative offsets. The list normally follows the
// image's own order. It instead holds each output's taps in turn if that is shorter, or if
// `wants_adjacent_taps` is set and the window is dilated.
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

  // Returns the image position of entry `at` of the list. A position before the start of the image
  // wraps around to a large number, so one comparison with the image's size detects all padding.
  std::uint32_t source(std::uint32_t at) const {
    return first_ + (is_in_order_ ? at
                                  : at / sweep_.taps() * sweep_.stride() +
                                        at % sweep_.taps() * sweep_.dilation());
  }
  // Returns the range of list entries that are inside the image. Requires `is_in_order()`.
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
