// Finds the producer of a value that has one use, and recognises clamps with constant bounds.
#include "compiler/passes/producer.h"

#include "compiler/ops/ops.h"

namespace ingot {

Value sole_producer(Value x) {
  if (!x->graph->has_one_use(x)) return nullptr;
  return x->is<op::View>() ? sole_producer(x->inputs[0]) : x;
}

std::optional<Activation> bounds_of(Value node) {
  if (node->element() != Type::kFloat32 ||
      !(node->is(fn::kClamp) || node->is(fn::kMin) || node->is(fn::kMax)) ||
      node->inputs[0]->shape() != node->shape())
    return std::nullopt;
  const std::optional<double> first = uniform_value(node->inputs[1]);
  const std::optional<double> last = uniform_value(node->inputs.back());
  if (!first || !last) return std::nullopt;
  Activation bounds;
  if (!node->is(fn::kMin)) bounds.min = static_cast<float>(*first);
  if (!node->is(fn::kMax)) bounds.max = static_cast<float>(*last);
  return bounds.min <= bounds.max ? std::optional(bounds) : std::nullopt;
}

}  // namespace ingot
