// The interface between the depthwise convolution kernels and their tuned inner loops.
#pragma once

#include <cstdint>

#include "kernels/depthwise/variants.h"
#include "kernels/layout/window.h"
#include "kernels/math/requantize.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::depthwise {

template <typename T, typename Sum>
struct Filter {
  const T* image;
  const T* weights;
  const Sum* bias;  // May be null.
  T* output;
  std::uint32_t outputs;  // The number of output channels.
  std::uint32_t multiplier;
  std::uint32_t width;  // The number of taps in one row of the window.

  const T* tap(std::uint32_t y, std::uint32_t x) const {
    return weights + std::size_t{y * width + x} * outputs;
  }
};

struct FloatFilter : Filter<float, float> {
  float min;
  float max;
};

struct Int8Filter : Filter<std::int8_t, std::int32_t> {
  std::int32_t input_zero_point;
  std::int32_t weight_zero_point;
  Requantizer requantize;
};

struct FloatLoops {
  void (*filter)(const FloatFilter& filter, const fb::Window& window, Range pixels);
};
INGOT_VARIANTS(FloatLoops, float_loops_for)

struct Int8Loops {
  void (*filter)(const Int8Filter& filter, const fb::Window& window, Range pixels);
};
INGOT_VARIANTS(Int8Loops, int8_loops_for)

// These compute `pixels` with the best variant for `isa`, for a kernel that prepares the weights.
void filter_with_best(const FloatFilter& filter, const fb::Window& window, Range pixels, Isa isa);
void filter_with_best(const Int8Filter& filter, const fb::Window& window, Range pixels, Isa isa);

// The variant for a microcontroller.
void filter_on_mcu(const Int8Filter& filter, const fb::Window& window, Range pixels);
// DSP and RISC-V only: computes a first part of `pixels` for a 3 x 3 window, if the filter and the
// image allow that, and returns the number of pixels in it. The filter must have a bias and plain
// factors. The results saturate to the whole range of int8.
std::uint32_t slide_on_mcu(const Int8Filter& filter, const fb::Window& window, Range pixels);

}  // namespace ingot::kernels::depthwise
