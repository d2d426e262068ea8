#include "compiler/passes/producer.h"

#include "compiler/graph/build.h"

namespace ingot {

Value sole_producer(Value x) {
  if (!x->graph->has_one_use(x)) return nullptr;
  return x->as<op::View>() != nullptr ? sole_producer(x->inputs[0]) : x;
}

std::optional<std::size_t> channel_axis_from_end(Value product) {
  if (const auto* matmul = product->as<op::Matmul>()) return matmul->b_is_transposed ? 2 : 1;
  if (product->as<op::Conv>() != nullptr) return 4;
  return std::nullopt;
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

bool only_picks_elements(Value node) {
  const auto* pool = node->as<op::Pool>();
  return node->as<op::View>() != nullptr || node->as<op::Transpose>() != nullptr ||
         node->as<op::Slice>() != nullptr || node->as<op::Gather>() != nullptr ||
         node->as<op::Concat>() != nullptr || node->as<op::Pad>() != nullptr ||
         (pool != nullptr && pool->function == fn::kMax);
}

std::span<Value> elements_picked_by(Value node, Values& inputs) {
  return std::span(inputs).first(node->as<op::Gather>() != nullptr ? 1 : inputs.size());
}

}  // namespace ingot
