#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "compiler/graph/build.h"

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

Value scalar(Graph& graph, Type type, double value) {
  return graph.add_constant(Tensor::from_numbers(type, {}, std::array{value}));
}

Value scalar(Value like, double value) { return scalar(*like->graph, like->element(), value); }

Value positions(Graph& graph, std::int64_t count) {
  require(count >= 0 && count <= kMaxRegionBytes / 8, "it counts {} positions", count);
  Shape values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), 0);
  return graph.add_constant(Tensor::of({count}, values));
}

std::optional<double> uniform_value(Value x) {
  if (!x->is_constant() || x->count() == 0) return std::nullopt;
  const Bytes& bytes = *x->data;
  const std::size_t size = element_bytes(x->element());
  if (std::memcmp(bytes.data(), bytes.data() + size, bytes.size() - size) != 0) return std::nullopt;
  return Tensor{x->element(), {}, to_bytes(std::span(bytes).first(size))}.numbers()[0];
}

bool has_non_finite(Value x) {
  if (!x->is_constant() || x->element() != Type::kFloat32) return false;
  const std::span values(reinterpret_cast<const float*>(x->data->data()),
                         x->data->size() / sizeof(float));
  return !std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace ingot
