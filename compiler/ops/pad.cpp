// The builders of padding, and the lowering of constant padding to a fill followed by a copy.
#include "compiler/ops/pad.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/copy.h"
#include "compiler/ops/gather.h"
#include "compiler/ops/slice.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/lowering.h"
#include "compiler/program/strides.h"

namespace ingot {
namespace {

// Crops `x` by the negative amounts in `before` and `after`, and sets those amounts to zero.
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
  // Pad the innermost axis first. It copies the shortest runs, so it is best done while the tensor
  // is still smallest.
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

Value slice_or_zero(Value x, std::size_t axis, std::int64_t start, std::int64_t count,
                    std::int64_t step) {
  Shape before(x->rank());
  Shape after(x->rank());
  before[axis] = std::max<std::int64_t>(-start, 0);
  after[axis] = std::max<std::int64_t>(start + (count - 1) * step + 1 - x->shape()[axis], 0);
  return slice(pad(x, before, after, scalar(x, 0)), axis, start + before[axis], count, step);
}

Value dilate(Value x, std::size_t axis, std::int64_t factor, Value value) {
  require(factor >= 1, "it has the dilation {}", factor);
  if (factor == 1 || x->count() == 0) return x;
  Shape after(x->rank() + 1);
  after[axis + 1] = factor - 1;
  const Value spaced =
      pad(unsqueeze(x, {static_cast<std::int64_t>(axis) + 1}), Shape(after.size()), after, value);
  Shape shape = x->shape();
  shape[axis] *= factor;
  return slice(reshape(spaced, shape), axis, 0, shape[axis] - factor + 1);
}

Attributes op::Pad::attributes() const { return {{"before", before}}; }

bool op::Pad::has_valid_type(const Node& node) const {
  const Value x = node.inputs[0];
  if (node.rank() != x->rank() || !node.inputs.at(1)->has_type(x->element(), {})) return false;
  for (std::size_t axis = 0; axis < node.rank(); ++axis) {
    if (before.at(axis) < 0 || before[axis] + x->shape()[axis] > node.shape()[axis]) return false;
  }
  return node.element() == x->element();
}

void op::Pad::lower(Lowering& to, const Node& node) const {
  const Value x = node.inputs[0];
  add_copy(to, node, {node.inputs[1], 0, Shape(node.rank(), 0)}, node.shape());
  const Shape strides = dense_strides(node.shape());
  add_copy(to, node, reading_of(x), x->shape(),
           std::inner_product(strides.begin(), strides.end(), before.begin(), std::int64_t{0}));
}

std::size_t op::Pad::picked_inputs(const Node& /*node*/) const { return 2; }

std::optional<InputAxes> op::Pad::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(before[result.axis] == 0 && result.keeps_extent());
}

Value op::Pad::before_transpose(const Transposed& input) const {
  return input.rebuild(Pad{input.untransposed(before)}, {input.source, input.node->inputs[1]});
}

}  // namespace ingot
