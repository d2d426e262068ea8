// Resolves negative axes, broadcasts shapes and inverts permutations.
#include "compiler/ir/shapes.h"

#include <numeric>
#include <span>
#include <vector>

#include "host/error.h"

namespace ingot {

std::size_t resolve_axis(std::int64_t axis, std::size_t rank) {
  const auto signed_rank = static_cast<std::int64_t>(rank);
  require(axis >= -signed_rank && axis < signed_rank,
          "axis {} is out of range for a tensor of rank {}", axis, rank);
  return static_cast<std::size_t>(axis < 0 ? axis + signed_rank : axis);
}

std::vector<bool> resolve_axes(const AxisList& axes, std::size_t rank) {
  std::vector<bool> is_listed(rank);
  for (const std::int64_t axis : axes) {
    require(!is_listed[resolve_axis(axis, rank)], "axis {} is listed twice", axis);
    is_listed[resolve_axis(axis, rank)] = true;
  }
  return is_listed;
}

AxisList all_axes(std::size_t rank) {
  AxisList axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::int64_t count_between(const Shape& shape, std::size_t first, std::size_t end) {
  return count_elements(std::span(shape).subspan(first, end - first));
}

Shape with_rank(Shape shape, std::size_t rank) {
  if (shape.size() < rank) shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = with_rank(a, b.size());
  const Shape other = with_rank(b, a.size());
  for (std::size_t axis = 0; axis < result.size(); ++axis) {
    if (result[axis] == 1) result[axis] = other[axis];
    require(other[axis] == 1 || other[axis] == result[axis],
            "the shapes {} and {} do not broadcast", to_string(a), to_string(b));
  }
  return result;
}

AxisOrder inverse(const AxisOrder& order) {
  AxisOrder result(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) result[order[axis]] = axis;
  return result;
}

Shape extents_between(const Shape& shape, std::size_t first, std::size_t end) {
  return {shape.begin() + static_cast<std::ptrdiff_t>(first),
          shape.begin() + static_cast<std::ptrdiff_t>(end)};
}

}  // namespace ingot
