// Converts shapes to strides, and to the strided loop nests (walks) of kernels/layout/walk.h.
#pragma once

#include <vector>

#include "host/tensor.h"
#include "kernels/layout/walk_generated.h"

namespace ingot {

// Returns the strides, in elements, of a contiguous row-major tensor.
Shape dense_strides(const Shape& shape);

// Returns the strides of a contiguous tensor of `shape` when it is broadcast to `rank` axes. A
// broadcast axis has stride zero.
Shape broadcast_strides(const Shape& shape, std::size_t rank);

// Returns the loop nest over `shape` with the fewest axes, given the `strides` of up to three
// operands. Axes of extent 1 are dropped, and adjacent axes are merged if every operand can cross
// both with a single stride.
std::vector<fb::Axis> walk_over(const Shape& shape, const std::vector<Shape>& strides);

}  // namespace ingot
