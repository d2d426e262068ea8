// The builders and simplifications of transposes, which lower to a strided copy, and the members of
// `Transposed`.
#include "compiler/ops/transpose.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/copy.h"
#include "compiler/program/lowering.h"

namespace ingot {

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

Attributes op::Transpose::attributes() const {
  return {{"order", Shape(order.begin(), order.end())}};
}

bool op::Transpose::has_valid_type(const Node& node) const {
  Shape shape;
  for (const std::size_t axis : order) shape.push_back(node.inputs[0]->shape().at(axis));
  return node.has_type(node.inputs[0]->element(), shape) && node.count() == node.inputs[0]->count();
}

void op::Transpose::lower(Lowering& to, const Node& node) const {
  add_copy(to, node, reading_of(&node), node.shape());
}

Value op::Transpose::simplify(const Node& node) const {
  const Value x = node.inputs[0];
  if (const auto* inner = x->as<op::Transpose>()) {
    op::Transpose both;
    for (const std::size_t axis : order) both.order.push_back(inner->order[axis]);
    return node.graph->add(both, x->inputs, node.type);
  }
  std::vector<std::size_t> long_axes = order;
  std::erase_if(long_axes, [&](std::size_t axis) { return x->shape()[axis] == 1; });
  return std::ranges::is_sorted(long_axes) ? as_view(node) : nullptr;
}

std::size_t op::Transpose::picked_inputs(const Node& /*node*/) const { return 1; }

std::optional<InputAxes> op::Transpose::parallel_axes(const ResultAxis& result) const {
  return InputAxes{order[result.axis]};
}

bool op::Transpose::trace_source(const Node& node, Source& source) const {
  if (!source.order.empty() && source.stored != node.shape()) return false;
  for (std::size_t& axis : source.order) axis = order[axis];
  if (source.order.empty()) source.order = order;
  source.stored = node.inputs[0]->shape();
  return true;
}

Transposed::Transposed(Value reader, Value transposed)
    : node(reader), order(transposed->as<op::Transpose>()->order), source(transposed->inputs[0]) {}

Shape Transposed::untransposed(const Shape& list) const {
  Shape result(list.size());
  for (std::size_t axis = 0; axis < list.size(); ++axis) result[order[axis]] = list[axis];
  return result;
}

Value Transposed::rebuild(Op op, Values inputs) const {
  Graph& graph = *node->graph;
  const Value moved =
      graph.add(std::move(op), std::move(inputs), node->type.moved_to(untransposed(node->shape())));
  return graph.add(op::Transpose{order}, {moved}, node->type);
}

Value Transposed::rebuild_with_all_inputs(Op op) const {
  Values inputs;
  for (const Value input : node->inputs) {
    const Value moved =
        transpose(reshape(input, with_rank(input->shape(), node->rank())), inverse(order));
    const bool is_new = moved->id > node->id;
    if (moved->is<op::Transpose>() && is_new) return nullptr;
    inputs.push_back(moved);
  }
  return rebuild(std::move(op), std::move(inputs));
}

Value Transposed::rebuild_elementwise() const {
  const bool broadcasts = source->rank() != node->rank() || source->count() != node->count();
  return broadcasts ? nullptr : rebuild_with_all_inputs(node->op);
}

}  // namespace ingot
