// Removes a transpose in front of a matmul, by changing how the matmul reads its operands:
//
//   matmul(a, transpose(b))  ->  matmul(a, b) with `b_is_transposed` flipped
//   matmul(flatten(transpose(a)), weights)  ->  matmul(flatten(a), reordered weights)
#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Rewrites matmul(a, transpose(b)) to read `b` directly, by flipping `b_is_transposed`. Returns
// null if the pattern does not match.
Value flip_second_operand(Value node, op::Matmul product) {
  if (!node->inputs[1]->is<op::Transpose>()) return nullptr;
  Values inputs = node->inputs;
  inputs[1] = swap_last_axes(inputs[1]);
  // Give up if a transpose remains, which means that it moves more than the last two axes.
  if (inputs[1]->is<op::Transpose>()) return nullptr;
  product.b_is_transposed = !product.b_is_transposed;
  return node->graph->add(product, inputs, node->type);
}

// Rewrites matmul(flatten(transpose(a)), weights), which is common in a classifier's head. The
// transpose is dropped, and the rows of the constant weights are reordered instead. Returns null if
// the pattern does not match.
Value reorder_weights(Value node, op::Matmul product) {
  Values inputs = node->inputs;
  const Value rows = inputs[0];
  const Value moved = rows->is<op::View>() ? rows->inputs[0] : rows;
  const auto* transposed = moved->as<op::Transpose>();
  if (transposed == nullptr || !inputs[1]->is_constant() || inputs[1]->rank() != 2) return nullptr;
  // The transpose may permute only the trailing axes that are flattened into one row of the matmul.
  std::size_t first = 0;
  while (transposed->order[first] == first &&
         count_between(moved->shape(), first, moved->rank()) > rows->shape().back())
    ++first;
  if (count_between(moved->shape(), first, moved->rank()) != rows->shape().back()) return nullptr;

  const Value columns = product.b_is_transposed ? inputs[1] : swap_last_axes(inputs[1]);
  Shape shape{columns->shape()[0]};
  AxisOrder order{0};
  for (std::size_t axis = first; axis < moved->rank(); ++axis) {
    shape.push_back(moved->shape()[axis]);
    order.push_back(transposed->order[axis] - first + 1);
  }
  inputs[0] = reshape(moved->inputs[0], rows->shape());
  inputs[1] = reshape(transpose(reshape(columns, shape), inverse(order)), columns->shape());
  product.b_is_transposed = true;
  return node->graph->add(product, inputs, node->type);
}

}  // namespace

void absorb_transposes(Graph& graph) {
  graph.rewrite([](Value node) -> Value {
    const auto* product = node->as<op::Matmul>();
    if (product == nullptr) return nullptr;
    const Value flipped = flip_second_operand(node, *product);
    return flipped != nullptr ? flipped : reorder_weights(node, *product);
  });
}

}  // namespace ingot
