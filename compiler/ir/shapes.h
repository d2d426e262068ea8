// Arithmetic on shapes and on lists of axes. An axis passed as a signed number may be negative, and
// then counts from the end.
#pragma once

#include <vector>

#include "host/tensor.h"

namespace ingot {

using AxisList = std::vector<std::int64_t>;
using AxisOrder = std::vector<std::size_t>;

std::size_t resolve_axis(std::int64_t axis, std::size_t rank);

// Returns a flag for each of the `rank` axes that says whether `axes` lists it. Throws if an axis
// is listed twice.
std::vector<bool> resolve_axes(const AxisList& axes, std::size_t rank);

// Returns the list 0, 1, ..., rank - 1.
AxisList all_axes(std::size_t rank);

// Returns the product of the extents of the axes in the half-open range [first, end).
std::int64_t count_between(const Shape& shape, std::size_t first, std::size_t end);

// Prepends extents of 1 to `shape` until it has at least `rank` axes.
Shape with_rank(Shape shape, std::size_t rank);

Shape broadcast_shapes(const Shape& a, const Shape& b);

// Returns the inverse of the permutation `order`.
AxisOrder inverse(const AxisOrder& order);

// Returns the extents of the axes in the half-open range [first, end).
Shape extents_between(const Shape& shape, std::size_t first, std::size_t end);

}  // namespace ingot
