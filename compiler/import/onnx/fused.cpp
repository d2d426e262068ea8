// Imports the operators into which ONNX Runtime fuses a layer and its activation when it saves an
// optimised model. Each is taken apart again, and Ingot's own passes then fuse what they can.
#include <algorithm>
#include "compiler/import/activations.h"
#include "compiler/import/onnx/images.h"
#include "compiler/import/word_list.h"

namespace ingot::onnx {
namespace {

// Applies the operator that the call's `activation` attribute names, with `parameters` as its
// attributes.
Value activated(Call& call, Value x, decltype(NodeDefinition::attributes) parameters) {
  const std::string name = call.text("activation", "");
  if (name.empty()) return x;
  require(lists_word("Elu HardSigmoid HardSwish LeakyRelu Relu Selu Sigmoid Softplus Softsign Tanh "
                     "ThresholdedRelu",
                     name),
          "the activation '{}' is not supported", name);
  return call.context()
      .apply({.op = name, .opset = 22, .attributes = std::move(parameters)}, {x})
      .values[0];
}

Outputs fused_convolution(Call& call) {
  Value sum = convolution(call, call[0], call[1], call.optional(2));
  if (call.optional(3) != nullptr) sum = add(sum, call[3]);
  const auto numbers =
      call.find<std::vector<float>>("activation_params").value_or(std::vector<float>());
  const std::string name = call.text("activation", "");
  const std::size_t wanted = name == "LeakyRelu"                       ? 1
                             : name == "Clip" || name == "HardSigmoid" ? 2
                                                                       : 0;
  require(numbers.size() >= wanted, "its activation '{}' needs {} parameters", name, wanted);
  if (name == "Clip") return clamp(sum, {numbers[0], numbers[1]});
  decltype(NodeDefinition::attributes) parameters;
  for (std::size_t i = 0; i < wanted; ++i) parameters[i == 0 ? "alpha" : "beta"] = numbers[i];
  return activated(call, sum, std::move(parameters));
}

Outputs fused_gemm(Call& call) {
  decltype(NodeDefinition::attributes) parameters;
  for (const std::string name : {"alpha", "beta", "gamma"}) {
    if (const auto value = call.find<float>("activation_" + name)) parameters[name] = *value;
  }
  return activated(call, call.as("Gemm", {call[0], call[1], call.optional(2)})[0],
                   std::move(parameters));
}

Outputs fused_matmul(Call& call) {
  const auto operand = [&](std::size_t index, const std::string& letter) {
    Value x = call[index];
    if (call.flag("transBatch" + letter)) {
      // The first axis is the matrices' rows, and the batch axes follow it.
      require(x->rank() >= 3, "its operand {} has no batch axis", to_string(x->shape()));
      AxisList order = all_axes(x->rank());
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
      x = ingot::transpose(x, order);
    }
    return call.flag("trans" + letter) && x->rank() > 1 ? swap_last_axes(x) : x;
  };
  const Value a = operand(0, "A");
  const Value result = matmul(a, operand(1, "B"));
  const float alpha = call.real("alpha", 1);
  return alpha == 1 ? result : multiply(result, scalar(result, alpha));
}

Value biased_gelu(Value x, Value bias, bool uses_tanh) {
  return ingot::gelu(bias != nullptr ? add(x, bias) : x, uses_tanh);
}

Outputs quick_gelu(Call& call) {
  const Value x = call[0];
  return multiply(x,
                  elementwise(fn::kSigmoid, {multiply(x, scalar(x, call.real("alpha", 1.702F)))}));
}

Outputs channels_last_max_pool(Call& call) {
  return move_channels_last(call.as("MaxPool", {move_channels_first(call[0])})[0]);
}

constexpr Operator kFusedOperators[] = {
    {"com.microsoft.BiasGelu", [](Call& c) -> Outputs { return biased_gelu(c[0], c[1], false); }},
    {"com.microsoft.FastGelu",
     [](Call& c) -> Outputs { return biased_gelu(c[0], c.optional(1), true); }},
    {"com.microsoft.FusedConv", fused_convolution},
    {"com.microsoft.FusedGemm", fused_gemm},
    {"com.microsoft.FusedMatMul", fused_matmul},
    {"com.microsoft.Gelu", [](Call& c) -> Outputs { return biased_gelu(c[0], nullptr, false); }},
    {"com.microsoft.GemmFastGelu",
     [](Call& c) -> Outputs { return biased_gelu(matmul(c[0], c[1]), c.optional(2), true); }},
    {"com.microsoft.GridSample", [](Call& c) -> Outputs { return c.as("GridSample", c.inputs()); }},
    {"com.microsoft.NhwcMaxPool", channels_last_max_pool},
    {"com.microsoft.QuickGelu", quick_gelu},
    {"com.microsoft.TransposeMatMul", fused_matmul},
    {"com.microsoft.Trilu",
     [](Call& c) -> Outputs { return c.as("Trilu", {c[0], c.optional(1)}); }},
};

}  // namespace

std::span<const Operator> fused_operators() { return kFusedOperators; }

}  // namespace ingot::onnx
