// Presents a convolution's input as a matrix with one row for each output pixel. That row is the
// pixel's patch: the input elements under the window.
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
  // `inputs` is the number of channels in one group.
  Patches(const fb::Window& window, std::uint32_t inputs, std::uint32_t groups)
      : window_(window),
        inputs_(inputs),
        channels_(inputs * groups),
        depth_(window.rows().taps() * window.columns().taps() * inputs) {}

  // Returns the number of elements in one patch.
  std::uint32_t depth() const { return depth_; }

  // Calls `visit(pixel, stretch)` for each output pixel in `pixels`. `stretch` says which of the
  // pixel's taps are inside the image.
  template <typename Visit>
  void for_each(Range pixels, Visit visit) const {
    for_each_stretch(window_, channels_, pixels, [&](const Stretch& stretch) {
      for (std::uint32_t pixel = stretch.pixels.begin; pixel < stretch.pixels.end; ++pixel)
        visit(pixel, stretch);
    });
  }

  // Visits the patch of output `pixel` in order, as a series of runs. A run is either contiguous in
  // the image or entirely padding. For each run it calls `visit(k, count, elements)`, where `k` is
  // the run's offset in the patch, `count` is its length, and `elements` is null for padding.
  // `image` must point at the group's first channel.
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

// Returns whether each patch is just its own pixel, as in a matrix product.
inline bool takes_plain_rows(const fb::Window& window) {
  const auto is_plain = [](const fb::Sweep& s) {
    return s.taps() == 1 && s.stride() == 1 && s.before() == 0 && s.input() == s.output();
  };
  return is_plain(window.rows()) && is_plain(window.columns());
}

}  // namespace ingot::kernels::conv
