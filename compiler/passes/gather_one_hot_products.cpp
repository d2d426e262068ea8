// Replaces the product of a one-hot encoding and constant weights with a look-up of their rows:
//
//   matmul(one_hot(indices), weights)  ->  gather(weights, indices)
#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// If `x` is a view that keeps the extent of the last axis, returns its input. Otherwise returns
// `x`.
Value before_view(Value x) {
  const Value source = x->is<op::View>() ? x->inputs[0] : x;
  return source->rank() != 0 && source->shape().back() == x->shape().back() ? source : x;
}

// If `x` is a one-hot encoding along its last axis, returns the integers that it encodes. Otherwise
// returns null.
Value hot_indices(Value x) {
  x = before_view(x);
  const bool selects = x->is(fn::kSelect) && x->inputs[0]->shape() == x->shape() &&
                       uniform_value(x->inputs[1]) == 1 && uniform_value(x->inputs[2]) == 0;
  if (!selects && !x->is(fn::kCast)) return nullptr;
  const Value test = before_view(x->inputs[0]);
  if (!test->is(fn::kEqual) || is_float(test->inputs[0]->element())) return nullptr;
  const std::int64_t depth = test->shape().back();
  const std::size_t side = test->inputs[0]->is_constant() ? 0 : 1;
  const Value places = test->inputs[side];
  const Value indices = test->inputs[1 - side];
  const bool fits = places->is_constant() && indices->count() * depth == test->count() &&
                    with_rank(places->shape(), 1).back() == depth &&
                    places->tensor().integers() == all_axes(static_cast<std::size_t>(depth));
  return fits ? indices : nullptr;
}

Value gather_rows(Value node) {
  const auto* product = node->as<op::Matmul>();
  if (product == nullptr || product->integer || node->inputs[1]->rank() != 2 ||
      !std::all_of(node->inputs.begin() + 1, node->inputs.end(), std::mem_fn(&Node::is_constant)))
    return nullptr;
  const Value indices = hot_indices(node->inputs[0]);
  if (indices == nullptr) return nullptr;
  // A non-finite weight times zero gives NaN in the matmul, which a gather would not reproduce.
  if (has_non_finite(node->inputs[1])) return nullptr;

  // An index outside
  // [0, depth) encodes as all zeros. Append a row of zeros to the table, and clamp the indices to
  // [-1, depth], both ends of which select that row.
  Value table = product->b_is_transposed ? swap_last_axes(node->inputs[1]) : node->inputs[1];
  const auto depth = static_cast<double>(table->shape()[0]);
  table = concat({table, broadcast_to(scalar(table, 0), {1, table->shape()[1]})}, 0);
  if (node->inputs.size() > 2) table = add(table, node->inputs[2]);
  const Value rows =
      elementwise(fn::kClamp, {indices, scalar(indices, -1), scalar(indices, depth)});
  return reshape(gather(clamp(table, product->activation), rows, 0), node->shape());
}

}  // namespace

void gather_one_hot_products(Graph& graph) { graph.rewrite(gather_rows); }

}  // namespace ingot
