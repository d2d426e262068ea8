#include <algorithm>

#include "compiler/graph/build_image.h"

namespace ingot {
namespace {

// Does the negative part of a padding, and leaves the rest.
Value cut_off(Value x, Shape& before, Shape& after) {
  require(before.size() == x->rank() && after.size() == x->rank(),
          "its padding does not fit the shape {}", to_string(x->shape()));
  constexpr std::int64_t kMost = 1 << 24;
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    require(std::min(before[axis], after[axis]) >= -kMost &&
                std::max(before[axis], after[axis]) <= kMost,
            "the padding {} and {} is out of range", before[axis], after[axis]);
    const std::int64_t first = std::max<std::int64_t>(-before[axis], 0);
    const std::int64_t last = std::max<std::int64_t>(-after[axis], 0);
    x = slice(x, axis, first, x->shape()[axis] - first - last);
    before[axis] += first;
    after[axis] += last;
  }
  return x;
}

std::int64_t source_of(std::int64_t position, std::int64_t extent, Border border) {
  if (border == Border::kEdge || extent == 1)
    return std::clamp<std::int64_t>(position, 0, extent - 1);
  const std::int64_t period = border == Border::kWrap      ? extent
                              : border == Border::kReflect ? 2 * extent - 2
                                                           : 2 * extent;
  const std::int64_t phase = (position % period + period) % period;
  return phase < extent ? phase : period - phase - (border == Border::kSymmetric ? 1 : 0);
}

}  // namespace

Value pick(Value x, std::size_t axis, const Shape& positions) {
  const std::int64_t step = positions.size() > 1 ? positions[1] - positions[0] : 1;
  const auto uneven = std::ranges::adjacent_find(
      positions, [&](std::int64_t a, std::int64_t b) { return b - a != step; });
  if (uneven == positions.end())
    return slice(x, axis, positions.empty() ? 0 : positions[0], std::ssize(positions), step);
  const Value indices = x->graph->add_constant(Tensor::of(
      {std::ssize(positions)}, std::vector<std::int32_t>(positions.begin(), positions.end())));
  return gather(x, indices, static_cast<std::int64_t>(axis));
}

Value pad(Value x, const Shape& before, const Shape& after, Value value) {
  require(value->count() == 1 && value->element() == x->element(),
          "it cannot pad {} with a {} tensor of shape {}", to_string(x->element()),
          to_string(value->element()), to_string(value->shape()));
  op::Pad op{before};
  Shape rest = after;
  x = cut_off(x, op.before, rest);
  Shape shape = x->shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] += op.before[axis] + rest[axis];
  if (shape == x->shape()) return x;
  value = reshape(value, {});
  if (x->count() == 0) return broadcast_to(value, shape);
  return x->graph->add(std::move(op), {x, value}, x->type.moved_to(shape));
}

Value pad(Value x, const Shape& before, const Shape& after, Border border) {
  Shape first = before;
  Shape last = after;
  x = cut_off(x, first, last);
  // The innermost axis has the shortest runs to copy, so it goes while the tensor is smallest.
  for (std::size_t axis = x->rank(); axis-- > 0;) {
    if (first[axis] == 0 && last[axis] == 0) continue;
    const std::int64_t extent = x->shape()[axis];
    require(extent != 0, "it extends the empty axis {}", axis);
    Shape positions;
    for (std::int64_t position = -first[axis]; position < extent + last[axis]; ++position)
      positions.push_back(source_of(position, extent, border));
    x = pick(x, axis, positions);
  }
  return x;
}

}  // namespace ingot
