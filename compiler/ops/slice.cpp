// The builders and simplifications of slices, which lower to a strided copy.
#include "compiler/ops/slice.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/concat.h"
#include "compiler/ops/copy.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/lowering.h"

namespace ingot {
namespace {

op::Slice whole_slice(std::size_t rank) { return {Shape(rank, 0), Shape(rank, 1)}; }

// `node` slices a concatenation along `axis`. If the slice falls within one of the concatenated
// parts, returns a slice of that part alone, and otherwise null.
Value slice_one_part(const Node& node, op::Slice slice, std::size_t axis) {
  std::int64_t& start = slice.starts[axis];
  for (const Value part : node.inputs[0]->inputs) {
    const std::int64_t extent = part->shape()[axis];
    if (start < extent) {
      const std::int64_t last = start + (node.shape()[axis] - 1) * slice.steps[axis];
      return last >= 0 && last < extent ? node.graph->add(slice, {part}, node.type) : nullptr;
    }
    start -= extent;
  }
  return nullptr;
}

}  // namespace

Value slice(Value x, std::size_t axis, std::int64_t start, std::int64_t count, std::int64_t step) {
  const std::int64_t extent = x->shape()[axis];
  const auto is_inside = [&](std::int64_t position) { return position >= 0 && position < extent; };
  if (count <= 1) step = 1;
  require(count == 0 || (count > 0 && count <= kMaxRegionBytes && is_inside(start) &&
                         is_inside(start + (count - 1) * step)),
          "{} elements from position {} lie outside axis {} of {}", count, start, axis,
          to_string(x->shape()));
  op::Slice op = whole_slice(x->rank());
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
  op::Slice op = whole_slice(shape.size());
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

Attributes op::Slice::attributes() const { return {{"starts", starts}, {"steps", steps}}; }

bool op::Slice::has_valid_type(const Node& node) const {
  const Value x = node.inputs[0];
  if (node.element() != x->element() || node.rank() != x->rank()) return false;
  for (std::size_t axis = 0; axis < node.rank(); ++axis) {
    const std::int64_t last = starts.at(axis) + (node.shape()[axis] - 1) * steps.at(axis);
    if (std::min(starts[axis], last) < 0 || std::max(starts[axis], last) >= x->shape()[axis])
      return false;
  }
  return true;
}

void op::Slice::lower(Lowering& to, const Node& node) const {
  add_copy(to, node, reading_of(&node), node.shape());
}

Value op::Slice::simplify(const Node& node) const {
  const Value x = node.inputs[0];
  if (const auto* concat = x->as<op::Concat>()) {
    if (const Value within = slice_one_part(node, *this, concat->axis)) return within;
  }
  if (const auto* inner = x->as<op::Slice>()) {
    op::Slice both = *inner;
    for (std::size_t axis = 0; axis < node.rank(); ++axis) {
      both.starts[axis] += starts[axis] * inner->steps[axis];
      both.steps[axis] *= steps[axis];
    }
    return node.graph->add(both, x->inputs, node.type);
  }
  for (std::size_t axis = 0; axis < node.rank(); ++axis) {
    if (node.shape()[axis] != x->shape()[axis] || (steps[axis] != 1 && x->shape()[axis] != 1))
      return nullptr;
  }
  return as_view(node);
}

// A large broadcast of a constant is not folded. Its readers can often use the small constant
// directly, and otherwise a step that copies it takes less flash than the folded result would.
bool op::Slice::is_worth_folding(const Node& node) const {
  constexpr std::int64_t kLargeBroadcast = 1 << 16;
  return node.count() <= std::max(kLargeBroadcast, node.inputs[0]->count());
}

// Slices need a hash because an unrolled loop takes thousands of different slices of one tensor.
std::size_t op::Slice::hash() const {
  std::size_t result = 0;
  for (const std::int64_t start : starts)
    result = result * 1'000'003 + static_cast<std::size_t>(start);
  return result;
}

std::size_t op::Slice::picked_inputs(const Node& /*node*/) const { return 1; }

std::optional<InputAxes> op::Slice::parallel_axes(const ResultAxis& result) const {
  if (steps[result.axis] == 0) return InputAxes(1);
  return result.same_axis_if(steps[result.axis] == 1 && starts[result.axis] % result.period == 0 &&
                             result.has_whole_periods());
}

Value op::Slice::before_transpose(const Transposed& input) const {
  if (input.node->count() > input.source->count()) return nullptr;
  return input.rebuild(Slice{input.untransposed(starts), input.untransposed(steps)},
                       {input.source});
}

}  // namespace ingot
