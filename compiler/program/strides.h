// From shapes to the walks of kernels/layout/walk.h.
#pragma once

#include <vector>

#include "host/tensor.h"
#include "kernels/layout/walk_generated.h"

namespace ingot {

// The strides of a dense tensor.
Shape dense_strides(const Shape& shape);

// The strides of a dense tensor of `shape` that is broadcast to `rank` axes.
Shape broadcast_strides(const Shape& shape, std::size_t rank);

// The shortest walk over `shape` with up to three operands' strides: axes of one element are
// dropped, and neighbours that every operand crosses evenly are merged.
std::vector<fb::Axis> walk_over(const Shape& shape, const std::vector<Shape>& strides);

}  // namespace ingot
