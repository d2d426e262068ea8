#include <algorithm>
#include <numeric>

#include "compiler/graph/build.h"

namespace ingot {
namespace {

op::Slice whole(std::size_t rank) { return {Shape(rank, 0), Shape(rank, 1)}; }

}  // namespace

Value reshape(Value x, Shape shape) {
  const Shape asked = shape;
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    *free = 1;
    const std::int64_t rest = count_elements(shape);
    *free = rest != 0 ? x->count() / rest : 0;
  }
  require(count_elements(shape) == x->count(), "cannot reshape {} to {}", to_string(x->shape()),
          to_string(asked));
  return shape == x->shape() ? x
                             : x->graph->add(op::View{}, {x}, x->type.moved_to(std::move(shape)));
}

Value squeeze(Value x, const AxisList& axes) {
  const std::vector<bool> is_dropped = resolve_axes(axes, x->rank());
  Shape shape;
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    require(!is_dropped[axis] || x->shape()[axis] == 1, "cannot squeeze axis {} of {}", axis,
            to_string(x->shape()));
    if (!is_dropped[axis]) shape.push_back(x->shape()[axis]);
  }
  return reshape(x, shape);
}

Value unsqueeze(Value x, const AxisList& axes) {
  Shape shape;
  auto extent = x->shape().begin();
  for (const bool is_new : resolve_axes(axes, x->rank() + axes.size()))
    shape.push_back(is_new ? 1 : *extent++);
  return reshape(x, shape);
}

Value with_quantization(Value x, std::optional<Quantization> quantization) {
  if (quantization && !quantization->is_per_tensor()) {
    require(quantization->axis < x->rank() &&
                std::ssize(quantization->scales) == x->shape()[quantization->axis],
            "{} scales do not fit axis {} of {}", quantization->scales.size(), quantization->axis,
            to_string(x->shape()));
  }
  return x->graph->add(op::View{}, {x}, {x->element(), x->shape(), std::move(quantization)});
}

Value transpose(Value x, const AxisList& order) {
  require(order.size() == x->rank(), "{} is no order for the axes of {}", to_string(order),
          to_string(x->shape()));
  resolve_axes(order, x->rank());
  AxisOrder resolved;
  for (const std::int64_t axis : order) resolved.push_back(resolve_axis(axis, x->rank()));
  return transpose(x, resolved);
}

Value transpose(Value x, const AxisOrder& order) {
  TensorType type = x->type;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    type.shape[axis] = x->shape()[order[axis]];
    if (type.quantization && x->type.quantization && !type.quantization->is_per_tensor() &&
        x->type.quantization->axis == order[axis]) {
      type.quantization->axis = axis;
    }
  }
  return x->graph->add(op::Transpose{order}, {x}, std::move(type));
}

Value swap_last_axes(Value x) {
  require(x->rank() >= 2, "cannot transpose a matrix of shape {}", to_string(x->shape()));
  AxisOrder order(x->rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[x->rank() - 1], order[x->rank() - 2]);
  return transpose(x, order);
}

Value slice(Value x, std::size_t axis, std::int64_t start, std::int64_t count, std::int64_t step) {
  const std::int64_t extent = x->shape()[axis];
  const auto is_inside = [&](std::int64_t position) { return position >= 0 && position < extent; };
  if (count <= 1) step = 1;
  require(count == 0 || (count > 0 && count <= kMaxRegionBytes && is_inside(start) &&
                         is_inside(start + (count - 1) * step)),
          "{} elements from position {} lie outside axis {} of {}", count, start, axis,
          to_string(x->shape()));
  op::Slice op = whole(x->rank());
  op.starts[axis] = start;
  op.steps[axis] = step;
  Shape shape = x->shape();
  shape[axis] = count;
  return x->graph->add(op, {x}, x->type.moved_to(shape));
}

Value slice_between(Value x, std::size_t axis, std::int64_t start, std::int64_t stop,
                    std::int64_t step) {
  require(step != 0, "a slice's step is zero");
  const std::int64_t extent = x->shape()[axis];
  step = std::clamp(step, -extent - 1, extent + 1);
  const auto resolve = [&](std::int64_t position) {
    const std::int64_t before = step < 0 ? -1 : 0;
    return std::clamp(position < 0 ? position + extent : position, before, extent + before);
  };
  const std::int64_t distance =
      step < 0 ? resolve(start) - resolve(stop) : resolve(stop) - resolve(start);
  return slice(x, axis, resolve(start), distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0,
               step);
}

Values split(Value x, std::int64_t axis, const Shape& sizes) {
  const std::size_t at = resolve_axis(axis, x->rank());
  Values parts;
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    parts.push_back(slice(x, at, start, size));
    start += size;
  }
  require(start == x->shape()[at], "the sizes {} do not add up to axis {} of {}", to_string(sizes),
          at, to_string(x->shape()));
  return parts;
}

Value broadcast_to(Value x, const Shape& shape) {
  require(broadcast_shapes(x->shape(), shape) == shape, "cannot broadcast {} to {}",
          to_string(x->shape()), to_string(shape));
  x = reshape(x, with_rank(x->shape(), shape.size()));
  if (x->shape() == shape) return x;
  op::Slice op = whole(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    op.steps[axis] = x->shape()[axis] == shape[axis] ? 1 : 0;
  return x->graph->add(op, {x}, x->type.moved_to(shape));
}

Value tile(Value x, const Shape& repeats) {
  require(repeats.size() == x->rank(), "the repeats {} do not fit the shape {}", to_string(repeats),
          to_string(x->shape()));
  Shape once;
  Shape repeated;
  Shape merged;
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    once.insert(once.end(), {1, x->shape()[axis]});
    repeated.insert(repeated.end(), {repeats[axis], x->shape()[axis]});
    merged.push_back(count_between(repeated, 2 * axis, 2 * axis + 2));
  }
  return reshape(broadcast_to(reshape(x, once), repeated), merged);
}

Value concat(Values parts, std::int64_t axis) {
  require(!parts.empty(), "there is nothing to concatenate");
  const Value first = parts[0];
  const std::size_t at = resolve_axis(axis, first->rank());
  TensorType type = first->type.moved_to(first->shape());
  type.shape[at] = 0;
  for (const Value part : parts) {
    Shape expected = first->shape();
    if (part->rank() == first->rank()) expected[at] = part->shape()[at];
    require(part->element() == first->element() && part->shape() == expected,
            "cannot concatenate {} {} and {} {} on axis {}", to_string(first->element()),
            to_string(first->shape()), to_string(part->element()), to_string(part->shape()), at);
    type.shape[at] += part->shape()[at];
    if (part->type.quantization != type.quantization) type.quantization.reset();
  }
  std::erase_if(parts, [](Value part) { return part->count() == 0; });
  return first->graph->add(op::Concat{at}, std::move(parts), std::move(type));
}

Value stack(Values parts, std::int64_t axis) {
  for (Value& part : parts) part = unsqueeze(part, {axis});
  return concat(std::move(parts), axis);
}

}  // namespace ingot
