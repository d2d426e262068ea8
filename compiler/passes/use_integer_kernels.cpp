// Replaces float operations between dequantisation and quantisation with integer operations:
//
//   quantize(conv(dequantize(x), dequantize(w)))  ->  conv(x, w) in int8
//
// Any `op::Dequantize` that is left afterwards becomes ordinary elementwise arithmetic.
#include <algorithm>
#include <cmath>

#include "compiler/ops/integer_result.h"
#include "compiler/ops/ops.h"
#include "compiler/ops/tabulate.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"

namespace ingot {
namespace {

// Builds integer nodes that compute the float value `real`, quantised as `result` describes.
// Returns null if that is not possible.
Value integers_of(Value real, const IntegerResult& result) {
  const bool is_int16 = result.type == Type::kInt16;
  if (is_int16 && result.behind(real) != nullptr) return result.requantized(real);
  if (const Value table = is_int16 ? nullptr : tabulate(real, result.output, result.bounds))
    return table;
  if (real->is_constant()) {
    const auto quantization =
        Quantization::per_tensor(result.output.scale, result.output.zero_point);
    return clamp(quantize(real, result.type, quantization, fn::kQuantizeEven), result.bounds);
  }
  real->graph->set_name(real->name);
  if (const std::optional<Activation> bounds = bounds_of(real))
    return integers_of(real->inputs[0], result.within(*bounds));
  const std::size_t picked = real->op->picked_inputs(*real);
  // Softmax and resizing have integer forms for ONNX's rounding only in int8.
  if (is_int16 && (real->is<op::Softmax>() || real->is<op::Resize>())) return nullptr;
  if (picked == 0) return real->op->to_integer(*real, result);

  // An operation that only picks elements, such as a slice, can run on quantised inputs instead.
  Values inputs = real->inputs;
  for (Value& input : std::span(inputs).first(picked)) {
    input = integers_of(input, result);
    if (input == nullptr) return nullptr;
  }
  real->graph->set_name(real->name);
  return real->graph->add(real->op, inputs, {result.type, real->shape()});
}

}  // namespace

void use_integer_kernels(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    if (!node->is(fn::kQuantizeEven) || node->element() == Type::kUint8) return nullptr;
    const std::optional<double> scale = uniform_value(node->inputs[1]);
    const std::optional<double> zero_point = uniform_value(node->inputs[2]);
    if (!scale || !zero_point) return nullptr;
    IntegerResult wanted{
        .output = {static_cast<float>(*scale), static_cast<std::int32_t>(*zero_point)},
        .type = node->element()};
    if (wanted.type == Type::kInt16) wanted.bounds = {INT16_MIN, INT16_MAX};
    const Value result = integers_of(node->inputs[0], wanted);
    return result != nullptr ? graph.add(op::View{}, {result}, node->type) : nullptr;
  });
  graph.rewrite([](Value node) {
    return node->is<op::Dequantize>() ? dequantize(node->inputs[0]) : nullptr;
  });
}

}  // namespace ingot
