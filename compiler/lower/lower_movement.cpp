#include <ingot/kernels.h>

#include <numeric>

#include "compiler/lower/split.h"
#include "compiler/lower/strides.h"
#include "kernels/copy/copy_generated.h"

namespace ingot {
namespace {

// A tensor's elements as a strided walk over another's.
struct Reading {
  Value value;
  std::int64_t origin;
  Shape strides;
};

// Looks through a chain of transposes and slices, so that one copy does it all.
Reading reading_of(Value x) {
  if (const auto* transpose = x->as<op::Transpose>()) {
    const Reading inner = reading_of(x->inputs[0]);
    Reading from = inner;
    for (std::size_t axis = 0; axis < x->rank(); ++axis)
      from.strides[axis] = inner.strides[transpose->order[axis]];
    return from;
  }
  if (const auto* slice = x->as<op::Slice>()) {
    Reading from = reading_of(x->inputs[0]);
    for (std::size_t axis = 0; axis < x->rank(); ++axis) {
      from.origin += slice->starts[axis] * from.strides[axis];
      from.strides[axis] *= slice->steps[axis];
    }
    return from;
  }
  return {x, 0, dense_strides(x->shape())};
}

// Copies elements of that shape into the node's buffer, from element `first` on.
Step& add_copy(Lowering& to, const Node& node, const Reading& from, const Shape& shape,
               std::int64_t first = 0) {
  const std::size_t size = element_bytes(node.element());
  const Shape dense = dense_strides(node.shape());
  // The operands are no larger than what the copy touches, so the rest can be reused.
  std::int64_t lowest = from.origin;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    lowest += std::min<std::int64_t>(from.strides[axis], 0) * (shape[axis] - 1);
  const fb::CopyT params{.axes = walk_over(shape, {from.strides, dense}),
                         .origin = narrow(from.origin - lowest),
                         .element_bytes = static_cast<std::uint8_t>(size)};
  Access input = to.access(from.value);
  input.offset += static_cast<std::size_t>(lowest) * size;
  Step& step =
      to.add_step(node, kernels::copy, serialize_params(params), {input}, Precision::kMoves);
  input.bytes = step.footprint.inputs[0].bytes();
  step.inputs[0] = input;
  step.output.offset += static_cast<std::size_t>(first) * size;
  step.output.bytes = step.footprint.output.bytes();
  const SharedRows rows =
      split_walk(shape, {{from.strides, node.element()}, {dense, node.element()}}, 2,
                 varying(params, &fb::CopyT::axes));
  if (rows) widen_rows(*rows, node.shape(), shape, first);
  step.rows = rows;
  return step;
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Transpose& /*op*/) {
  add_copy(to, node, reading_of(&node), node.shape());
}

void lower_op(Lowering& to, const Node& node, const op::Slice& /*op*/) {
  add_copy(to, node, reading_of(&node), node.shape());
}

void lower_op(Lowering& to, const Node& node, const op::Concat& op) {
  const std::int64_t inner = dense_strides(node.shape())[op.axis];
  const auto bytes_of = [&](Value x) {
    return narrow(x->shape()[op.axis] * inner *
                  static_cast<std::int64_t>(element_bytes(x->element())));
  };
  std::int64_t first = 0;
  for (const Value part : node.inputs) {
    Step& step = add_copy(to, node, reading_of(part), part->shape(), first);
    if (step.output.bytes != part->type.bytes()) step.written = {bytes_of(part), bytes_of(&node)};
    first += part->shape()[op.axis] * inner;
  }
}

void lower_op(Lowering& to, const Node& node, const op::Pad& op) {
  const Value x = node.inputs[0];
  add_copy(to, node, {node.inputs[1], 0, Shape(node.rank(), 0)}, node.shape());
  const Shape strides = dense_strides(node.shape());
  add_copy(to, node, reading_of(x), x->shape(),
           std::inner_product(strides.begin(), strides.end(), op.before.begin(), std::int64_t{0}));
}

}  // namespace ingot
