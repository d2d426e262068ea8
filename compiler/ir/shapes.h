// Arithmetic on shapes and on lists of axes. An axis given as a signed number may count from the
// end.
#pragma once

#include <vector>

#include "host/tensor.h"

namespace ingot {

using AxisList = std::vector<std::int64_t>;
using AxisOrder = std::vector<std::size_t>;

std::size_t resolve_axis(std::int64_t axis, std::size_t rank);

// For each of `rank` axes, whether it is listed. None may be listed twice.
std::vector<bool> resolve_axes(const AxisList& axes, std::size_t rank);

// 0, 1, ..., rank - 1.
AxisList all_axes(std::size_t rank);

// The product of the extents from `first` to before `end`.
std::int64_t count_between(const Shape& shape, std::size_t first, std::size_t end);

// With leading ones up to `rank`.
Shape with_rank(Shape shape, std::size_t rank);

Shape broadcast_shapes(const Shape& a, const Shape& b);

// The order that undoes this one.
AxisOrder inverse(const AxisOrder& order);

// The extents from `first` to before `end`.
Shape extents_between(const Shape& shape, std::size_t first, std::size_t end);

}  // namespace ingot
