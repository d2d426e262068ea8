// Imports TFLite's 3-D convolutions.
#include "compiler/import/volumes.h"
#include <algorithm>
#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {
namespace {

// Returns the window of `weights` [outputs, depth, rows, columns, inputs] over a volume of `shape`.
std::array<Sweep, 3> sweeps_of(const Conv3DOptionsT& options, Value weights, const Shape& shape) {
  require(shape.size() == 5 && std::ranges::min(shape) >= 1 && std::ranges::max(shape) <= INT32_MAX,
          "{} is not the shape of a batch of volumes", to_string(shape));
  require(options.padding == PaddingMode::SAME || options.padding == PaddingMode::VALID,
          "its padding mode is unknown");
  const Shape& taps = weights->shape();
  std::array<Sweep, 3> sweeps{{{taps[1], options.stride_d, options.dilation_d},
                               {taps[2], options.stride_h, options.dilation_h},
                               {taps[3], options.stride_w, options.dilation_w}}};
  for (std::size_t axis = 0; axis < 3 && options.padding == PaddingMode::SAME; ++axis)
    pad_to_same(sweeps.at(axis), shape[axis + 1]);
  return sweeps;
}

Outputs volume_convolution(const Call& call) {
  const auto options = call.options<Conv3DOptions>();
  const Value weights = transpose(weights_for(call, 1, Type::kFloat32), AxisList{4, 0, 1, 2, 3});
  const auto [depth, rows, columns] = sweeps_of(options, weights, call[0]->shape());
  return activate(call,
                  convolve_volumes(call[0], weights, call.optional(2), depth, {{rows, columns}}),
                  options.activation);
}

Outputs transposed_volume_convolution(const Call& call) {
  const auto options = call.options<Conv3DOptions>();
  const Shape shape = call.integers(0);
  const Value weights = transpose(weights_for(call, 1, Type::kFloat32), AxisList{3, 0, 1, 2, 4});
  const auto [depth, rows, columns] = sweeps_of(options, weights, shape);
  return activate(call,
                  convolve_volumes_transposed(call[2], weights, call.optional(3), depth,
                                              {{rows, columns}}, extents_between(shape, 1, 4)),
                  options.activation);
}

constexpr Operator kVolumeOperators[] = {
    {"CONV_3D", volume_convolution, "float32"},
    {"CONV_3D_TRANSPOSE", transposed_volume_convolution, "float32"},
};

}  // namespace

std::span<const Operator> volume_operators() { return kVolumeOperators; }

}  // namespace ingot::tflite
