// Folds a constant per-channel scale or offset into the float matmul or convolution before it:
//
//   conv(x, w, b) * s + t  ->  conv(x, w * s, b * s + t)
#include <algorithm>

#include <cmath>
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"
#include "compiler/program/weight_codes.h"

namespace ingot {
namespace {

// Returns `constant` as a list of one finite number for each output channel of `product`. `user` is
// the elementwise node that combines the two. Returns null if `constant` varies along any other
// axis.
Value per_channel(Value constant, Value user, Value product) {
  if (!constant->is_constant() || user->count() != product->count() || has_non_finite(constant))
    return nullptr;
  const std::int64_t channels = product->shape().back();
  if (constant->count() == 1) return broadcast_to(reshape(constant, {1}), {channels});
  // `user` may read the product through a view, which must keep the channels as the innermost axis.
  const Shape shape = with_rank(constant->shape(), user->rank());
  const auto axis = static_cast<std::size_t>(std::ranges::find(shape, channels) - shape.begin());
  const bool fits = constant->count() == channels && axis < shape.size() &&
                    count_between(user->shape(), axis, shape.size()) == channels;
  return fits ? reshape(constant, {channels}) : nullptr;
}

// Scales the first operand of a product of two activations instead of its result, if that is much
// smaller, as an attention's queries are. Returns null otherwise.
Value scale_operand(Value node, Value product, Value factor) {
  const double number = uniform_value(factor).value_or(0);
  const double size = std::abs(number);
  const bool shrinks =
      node->is(fn::kMul) ? size >= 0x1p-8 && size <= 1 : size >= 1 && size <= 0x1p8;
  if (!product->is<op::Matmul>() || product->inputs.size() != 2 ||
      product->inputs[0]->element() != Type::kFloat32 || !shrinks ||
      product->count() < std::max<std::int64_t>(4 * product->inputs[0]->count(), 1 << 14))
    return nullptr;
  const Value scaled = elementwise(node->as<op::Elementwise>()->function,
                                   {product->inputs[0], scalar(factor, number)});
  return reshape(node->graph->add(product->op, {scaled, product->inputs[1]}, product->type),
                 node->shape());
}

// Makes `addend`, one computed number for each column, the bias of a product that has none. That is
// how an attention's mask is added. Returns null if `node` is anything else.
Value add_as_bias(Value node, Value product, Value addend) {
  const std::int64_t columns = product->shape().back();
  if (!node->is(fn::kAdd) || !product->is<op::Matmul>() || product->inputs.size() != 2 ||
      product->inputs[1]->is_constant() || product->inputs[0]->element() != Type::kFloat32 ||
      node->count() != product->count() || node->count() == columns || addend->rank() == 0 ||
      addend->shape().back() != columns || addend->count() != columns)
    return nullptr;
  const Values inputs{product->inputs[0], product->inputs[1], reshape(addend, {columns})};
  return reshape(node->graph->add(product->op, inputs, product->type), node->shape());
}

// Folds the elementwise `node` into the product that is its input number `side`, if the other input
// is a per-channel constant. Returns null if it cannot.
Value fold(Value node, std::size_t side) {
  const Value product = sole_producer(node->inputs[side]);
  const std::optional<std::size_t> axis =
      product != nullptr ? product->op->weight_channel_axis() : std::nullopt;
  if (!axis || *product->op->fused_activation() != Activation{}) return nullptr;
  const Value operand = per_channel(node->inputs[1 - side], node, product);
  if (operand == nullptr) return add_as_bias(node, product, node->inputs[1 - side]);

  const Function& function = node->as<op::Elementwise>()->function;
  Values inputs = product->inputs;
  const bool has_bias = inputs.size() > 2;
  if (has_bias && !inputs[2]->is_constant()) return nullptr;
  if (function == fn::kMul || function == fn::kDiv) {
    if (!inputs[1]->is_constant()) return scale_operand(node, product, operand);
    // Scaled weights would no longer fit the narrow type that the file has them in.
    const std::optional<Filters> filters = Filters::of(*product);
    if (filters && find_exact_codes(*filters)) return nullptr;
    Shape along_channels(*axis, 1);
    along_channels[0] = operand->count();
    inputs[1] = elementwise(function, {inputs[1], reshape(operand, along_channels)});
    if (has_non_finite(inputs[1])) return nullptr;
  } else if (!has_bias) {
    inputs.push_back(broadcast_to(scalar(operand, 0), operand->shape()));
  }
  if (inputs.size() > 2) inputs[2] = elementwise(function, {inputs[2], operand});
  if (inputs.size() > 2 && has_non_finite(inputs[2])) return nullptr;
  node->graph->set_name(product->name);
  return reshape(node->graph->add(product->op, inputs, product->type), node->shape());
}

}  // namespace

void fold_scale_and_bias(Graph& graph) {
  graph.rewrite([](Value node) -> Value {
    const bool commutes = node->is(fn::kAdd) || node->is(fn::kMul);
    if (node->element() != Type::kFloat32 ||
        !(commutes || node->is(fn::kSub) || node->is(fn::kDiv)))
      return nullptr;
    return fold(node, commutes && node->inputs[0]->is_constant() ? 1 : 0);
  });
}

}  // namespace ingot
