// A convolution's input as the rows of a matrix.
#pragma once

#include <algorithm>

#include "kernels/conv/conv_generated.h"
#include "kernels/layout/packing.h"
#include "kernels/layout/window.h"

namespace ingot::kernels::conv {

class Patches {
 public:
  explicit Patches(const fb::Conv& p)
      : window_(*p.window()),
        inputs_(p.inputs()),
        channels_(p.inputs() * p.groups()),
        depth_(window_.rows().taps() * window_.columns().taps() * inputs_) {}

  // The elements of a patch.
  std::uint32_t depth() const { return depth_; }

  // Calls `visit(pixel, stretch)` for each of these output pixels.
  template <typename Visit>
  void for_each(Range pixels, Visit visit) const {
    for_each_stretch(window_, channels_, pixels, [&](const Stretch& stretch) {
      for (std::uint32_t pixel = stretch.pixels.begin; pixel < stretch.pixels.end; ++pixel)
        visit(pixel, stretch);
    });
  }

  // Goes through one patch in order. For each `count` elements from element `k` on that are
  // consecutive in the image or are all padding, it calls `visit(k, count, elements or null)`.
  // `image` points at the group's first channel.
  template <typename T, typename Visit>
  void for_each_run(const T* image, std::uint32_t pixel, const Stretch& stretch,
                    Visit visit) const {
    const std::uint32_t width = window_.columns().taps();
    const bool taps_touch = stretch.column_step == inputs_;
    for (std::uint32_t y = 0; y < window_.rows().taps(); ++y) {
      for (std::uint32_t x = 0; x < width;) {
        const bool is_inside = stretch.has_tap(y, x);
        const std::uint32_t taps = is_inside && taps_touch ? stretch.tap_columns.end - x : 1;
        visit((y * width + x) * inputs_, taps * inputs_,
              is_inside ? image + stretch.at(pixel, y, x) : nullptr);
        x += taps;
      }
    }
  }

 private:
  const fb::Window& window_;
  std::uint32_t inputs_;
  std::uint32_t channels_;
  std::uint32_t depth_;
};

}  // namespace ingot::kernels::conv
