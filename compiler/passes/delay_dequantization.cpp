// Moves a dequantisation past operations that only pick elements, so that they work on integers:
//
//   slice(dequantize(x))  ->  dequantize(slice(x))
#include <algorithm>
#include <cmath>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"
#include "compiler/program/wide_requantization.h"

namespace ingot {
namespace {

// Returns the quantisation that applies after `node` has moved the elements. Per-axis scales follow
// their axis through a transpose or a view. Returns nothing if the axis cannot be followed.
std::optional<Quantization> moved_scales(Value node, Quantization quantization) {
  if (quantization.is_per_tensor()) return quantization;
  const Shape& before = node->inputs[0]->shape();
  for (std::size_t axis = 0; axis < node->rank(); ++axis) {
    const auto* transpose = node->as<op::Transpose>();
    const bool is_the_axis = transpose != nullptr
                                 ? transpose->order[axis] == quantization.axis
                                 : node->is<op::View>() &&
                                       node->shape()[axis] == before[quantization.axis] &&
                                       count_between(node->shape(), 0, axis) ==
                                           count_between(before, 0, quantization.axis);
    if (!is_the_axis) continue;
    quantization.axis = axis;
    return quantization;
  }
  return std::nullopt;
}

// Returns a scalar of `type` that represents the uniform constant `real` exactly under
// `quantization`, or null if there is none.
Value exact_integer(Value real, Type type, const Quantization& quantization) {
  const std::optional<double> number = uniform_value(real);
  if (!number) return nullptr;
  const float steps = std::rint(static_cast<float>(*number) / quantization.scales[0]);
  const double integer = double{steps} + quantization.zero_points[0];
  const bool fits = steps * quantization.scales[0] == *number &&
                    bound_in(type, static_cast<float>(integer)) == integer;
  return fits ? scalar(*real->graph, type, integer) : nullptr;
}

Value delay(Value node) {
  const std::size_t picked = node->op->picked_inputs(*node);
  if (picked == 0 || !node->inputs[0]->is<op::Dequantize>()) return nullptr;
  const TensorType& source = node->inputs[0]->inputs[0]->type;
  const std::optional<Quantization> quantization = moved_scales(node, quantization_of(source));
  if (!quantization || (source.element == Type::kInt32 && node->is<op::Pool>())) return nullptr;

  Values inputs = node->inputs;
  for (Value& input : std::span(inputs).first(picked)) {
    if (input->is<op::Dequantize>()) {
      input = input->inputs[0];
      if (input->type.quantization != source.quantization) return nullptr;
    } else {
      input = node->is<op::Pad>() ? exact_integer(input, source.element, *quantization) : nullptr;
    }
    if (input == nullptr || input->element() != source.element) return nullptr;
  }
  Graph& graph = *node->graph;
  const Value moved = graph.add(node->op, inputs, {source.element, node->shape(), quantization});
  return graph.add(op::Dequantize{}, {moved}, node->type);
}

}  // namespace

void delay_dequantization(Graph& graph) { graph.rewrite(delay); }

}  // namespace ingot
