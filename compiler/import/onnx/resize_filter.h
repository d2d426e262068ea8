// Resizes one axis with a filter of more than two taps, for cubic and antialiased resizing.
#pragma once

#include <vector>
#include "compiler/ir/graph.h"

namespace ingot::onnx {

struct ResizeFilter {
  bool is_cubic;
  float cubic_coefficient;
  // Whether taps outside the input are dropped, instead of reading the nearest element.
  bool excludes_outside;
  // The filter is stretched by the inverse of this. Antialiasing sets it below 1 to shrink an axis.
  float scale = 1;
};

// Samples the float32 `x` along `axis` at each of the coordinates `sources`.
Value filter_axis(Value x, std::size_t axis, const std::vector<float>& sources,
                  const ResizeFilter& filter);

}  // namespace ingot::onnx
