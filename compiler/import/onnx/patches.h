// Windows over an image, as tables of positions for a gather or a scatter.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// For a window that stops at `stops` places along each axis of an image of `extents`: the
// row-major position of each tap at each stop, as [stops, taps]. The padding is one position past
// the image.
std::vector<std::int32_t> tap_positions(std::span<const Sweep> window, const Shape& extents,
                                        const Shape& stops);

// How often a window fits along each axis.
Shape count_stops(std::span<const Sweep> window, const Shape& extents);

}  // namespace ingot::onnx
