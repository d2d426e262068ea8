// Stores only one copy of a constant that repeats itself along some axes. Such constants come from
// folding a broadcast, as for a mask or for the zeros under a scatter:
//
//   scatter(zeros [100, 100], ...)  ->  scatter(repeat(zero [1, 1]), ...)
#include <algorithm>
#include <cstring>
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Returns whether the constant `x` is the same at every position along `axis`.
bool repeats_along(Value x, std::size_t axis) {
  const auto line = static_cast<std::size_t>(count_between(x->shape(), axis, x->rank())) *
                    element_bytes(x->element());
  const std::size_t step = line / static_cast<std::size_t>(x->shape()[axis]);
  for (std::size_t at = 0; at < x->data->size(); at += line) {
    if (std::memcmp(x->data->data() + at, x->data->data() + at + step, line - step) != 0)
      return false;
  }
  return true;
}

// Returns `x` with an extent of 1 on each axis along which it repeats, if it is a large constant.
Value without_repeats(Value x) {
  constexpr std::size_t kLeastBytes = 1024;
  if (!x->is_constant() || x->type.bytes() < kLeastBytes) return x;
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    if (x->shape()[axis] > 1 && repeats_along(x, axis)) x = slice(x, axis, 0, 1);
  }
  return x;
}

}  // namespace

void shrink_repeated_constants(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    // These readers need no more RAM for the repeats. An elementwise function broadcasts by itself,
    // a concatenation and a scatter write them straight into their result, and a recurrent layer
    // has a tensor of that size in each later time step.
    const bool broadcasts = node->is<op::Elementwise>();
    const bool takes_any = broadcasts || node->is<op::Concat>() || node->is<op::Gates>();
    const std::size_t count = takes_any ? node->inputs.size() : node->is<op::Scatter>() ? 1 : 0;
    Values inputs = node->inputs;
    Shape whole;
    for (Value& input : std::span(inputs).first(count)) {
      const Value small = without_repeats(input);
      if (small != input)
        input = broadcasts ? small : graph.add(op::Repeat{}, {small}, input->type);
      if (broadcasts) whole = broadcast_shapes(whole, input->shape());
    }
    if (inputs == node->inputs) return nullptr;
    if (!broadcasts || whole == node->shape()) return graph.add(node->op, inputs, node->type);
    return graph.add(op::Repeat{}, {graph.add(node->op, inputs, node->type.moved_to(whole))},
                     node->type);
  });
}

}  // namespace ingot
