// Merges explicit zero padding into the convolution that reads it, which saves a padded copy:
//
//   conv(pad(x, 0))  ->  conv(x) with more padding in its window
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Returns `x` if it is an `op::Pad`. If `x` is a transpose of an `op::Pad`, returns the equivalent
// padding of a transpose. Otherwise returns null.
Value as_padding(Value x) {
  if (x->is<op::Pad>()) return x;
  const auto* moved = x->as<op::Transpose>();
  const auto* pad = moved != nullptr ? x->inputs[0]->as<op::Pad>() : nullptr;
  if (pad == nullptr) return nullptr;
  op::Pad turned;
  for (const std::size_t axis : moved->order) turned.before.push_back(pad->before[axis]);
  const Values& inputs = x->inputs[0]->inputs;
  return x->graph->add(turned, {transpose(inputs[0], moved->order), inputs[1]}, x->type);
}

// Returns whether axis `a` of the shape `one` and axis `b` of the shape `other` are the same axis,
// where `other` is a reshape of `one`.
bool is_same_axis(const Shape& one, std::size_t a, const Shape& other, std::size_t b) {
  return one[a] == other[b] && count_between(one, 0, a) == count_between(other, 0, b);
}

}  // namespace

void fold_padding(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    const auto* original = node->as<op::Conv>();
    if (original == nullptr || original->is_transposed) return nullptr;
    const Value image = node->inputs[0];
    const Value padded = as_padding(image->is<op::View>() ? image->inputs[0] : image);
    const double zero = original->integer ? original->integer->input_zero_point : 0;
    if (padded == nullptr || uniform_value(padded->inputs[1]) != zero) return nullptr;
    // Zero times an infinite weight must give NaN, but a kernel may skip the taps in its own
    // padding.
    if (has_non_finite(node->inputs[1])) return nullptr;

    op::Conv conv = *original;
    const Value bare = padded->inputs[0];
    Shape shape = image->shape();
    for (std::size_t axis = 0; axis < bare->rank(); ++axis) {
      const std::int64_t added = padded->shape()[axis] - bare->shape()[axis];
      if (added == 0) continue;
      const std::size_t side = is_same_axis(padded->shape(), axis, image->shape(), 1) ? 1 : 2;
      if (!is_same_axis(padded->shape(), axis, image->shape(), side)) return nullptr;
      const std::int64_t before = padded->as<op::Pad>()->before[axis];
      conv.window.at(side - 1).before += before;
      conv.window.at(side - 1).after += added - before;
      shape[side] -= added;
    }
    Values inputs = node->inputs;
    inputs[0] = reshape(bare, shape);
    return graph.add(conv, inputs, node->type);
  });
}

}  // namespace ingot
