#include "compiler/graph/simplify.h"

#include <algorithm>
#include <ranges>

namespace ingot {
namespace {

Value as_view(const Node& node) { return node.graph->add(op::View{}, {node.inputs[0]}, node.type); }

Value simplify_view(const Node& node) {
  const Value x = node.inputs[0];
  if (x->type == node.type) return x;
  return x->as<op::View>() != nullptr ? node.graph->add(op::View{}, x->inputs, node.type) : nullptr;
}

Value simplify_transpose(const Node& node, const op::Transpose& outer) {
  const Value x = node.inputs[0];
  if (const auto* inner = x->as<op::Transpose>()) {
    op::Transpose both;
    for (const std::size_t axis : outer.order) both.order.push_back(inner->order[axis]);
    return node.graph->add(both, x->inputs, node.type);
  }
  std::vector<std::size_t> long_axes = outer.order;
  std::erase_if(long_axes, [&](std::size_t axis) { return x->shape()[axis] == 1; });
  return std::ranges::is_sorted(long_axes) ? as_view(node) : nullptr;
}

// A slice that lies within one part of a concatenation needs no other.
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

Value simplify_slice(const Node& node, const op::Slice& outer) {
  const Value x = node.inputs[0];
  if (const auto* concat = x->as<op::Concat>()) {
    if (const Value within = slice_one_part(node, outer, concat->axis)) return within;
  }
  if (const auto* inner = x->as<op::Slice>()) {
    op::Slice both = *inner;
    for (std::size_t axis = 0; axis < node.rank(); ++axis) {
      both.starts[axis] += outer.starts[axis] * inner->steps[axis];
      both.steps[axis] *= outer.steps[axis];
    }
    return node.graph->add(both, x->inputs, node.type);
  }
  for (std::size_t axis = 0; axis < node.rank(); ++axis) {
    if (node.shape()[axis] != x->shape()[axis] || (outer.steps[axis] != 1 && x->shape()[axis] != 1))
      return nullptr;
  }
  return as_view(node);
}

Value simplify_lookup(const Node& node, const op::Lookup& outer) {
  const Value x = node.inputs[0];
  const Value source = x->as<op::View>() != nullptr ? x->inputs[0] : x;
  if (const auto* inner = source->as<op::Lookup>()) {
    op::Lookup both = *inner;
    for (std::uint8_t& entry : both.table) entry = outer.table[entry];
    const Value input = source->inputs[0];
    return node.graph->add(
        both, {node.graph->add(op::View{}, {input}, input->type.moved_to(node.shape()))},
        node.type);
  }
  const bool changes_nothing =
      x->element() == node.element() && std::ranges::equal(outer.table, std::views::iota(0, 256));
  return changes_nothing ? as_view(node) : nullptr;
}

}  // namespace

Value simplify(const Node& node) {
  if (node.as<op::View>() != nullptr) return simplify_view(node);
  if (const auto* transpose = node.as<op::Transpose>()) return simplify_transpose(node, *transpose);
  if (const auto* slice = node.as<op::Slice>()) return simplify_slice(node, *slice);
  if (const auto* lookup = node.as<op::Lookup>()) return simplify_lookup(node, *lookup);
  if (node.as<op::Concat>() != nullptr && node.inputs.size() == 1) return as_view(node);
  return nullptr;
}

}  // namespace ingot
