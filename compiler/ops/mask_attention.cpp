// The scores get their mask through their small operands, and the weights then need none:
//
//   mask(q * k / c + bias, -inf)     ->  q * mask(k, 0) / c + mask(bias, -inf)
//   mask(softmax(mask(x, -inf)), 0)  ->  softmax(mask(x, -inf))
#include "compiler/ops/mask_attention.h"

#include <cmath>

#include "compiler/ops/ops.h"

namespace ingot {
namespace {

bool has_same_columns(Value a, Value b) {
  return a->rank() != 0 && a->shape().back() == b->shape().back();
}

Value without_views(Value x) {
  while (x->is<op::View>() && has_same_columns(x->inputs[0], x)) x = x->inputs[0];
  return x;
}

// Returns the product `x` with zeros in the columns that `flags` leaves out, or null.
Value with_zero_columns(Value x, Value flags) {
  const Value own = without_views(x);
  Values inputs = own->inputs;
  if (const auto* product = own->as<op::Matmul>()) {
    if (inputs.size() != 2 || inputs[1]->is_constant() || product->integer ||
        product->activation != Activation{})
      return nullptr;
    inputs[1] = select(product->b_is_transposed ? reshape(flags, {-1, 1}) : flags, inputs[1],
                       scalar(inputs[1], 0));
  } else if ((own->is(fn::kMul) || own->is(fn::kDiv)) && inputs[0]->count() == own->count() &&
             std::isnormal(uniform_value(inputs[1]).value_or(0))) {
    inputs[0] = with_zero_columns(inputs[0], flags);
    if (inputs[0] == nullptr) return nullptr;
  } else {
    return nullptr;
  }
  return reshape(x->graph->add(own->op, inputs, own->type), x->shape());
}

// Returns whether `x` is minus infinity, or else NaN, in the columns that `flags` leaves out.
bool is_masked_out(Value x, Value flags) {
  x = without_views(x);
  if (x->is(fn::kAdd)) x = without_views(x->inputs[1]);
  return x->is(fn::kSelect) && without_views(x->inputs[0]) == flags &&
         uniform_value(x->inputs[2]) == -HUGE_VAL;
}

}  // namespace

Value mask_attention(Value x, Value flags, Value fill) {
  const Value own = without_views(x);
  if (const auto* softmax = own->as<op::Softmax>()) {
    const bool is_done = !softmax->log && softmax->axis + 1 == own->rank() &&
                         uniform_value(fill) == 0.0 && is_masked_out(own->inputs[0], flags);
    return is_done ? x : nullptr;
  }
  if (!own->is(fn::kAdd) || uniform_value(fill) != -HUGE_VAL ||
      own->inputs[0]->count() != own->count() || 2 * own->inputs[1]->count() > own->count())
    return nullptr;
  const Value scores = with_zero_columns(own->inputs[0], flags);
  if (scores == nullptr) return nullptr;
  return reshape(add(scores, select(flags, own->inputs[1], reshape(fill, {}))), x->shape());
}

}  // namespace ingot
