// Builds an LSTM with int16 activations and int8 weights as TensorFlow Lite Micro computes it,
// since TensorFlow Lite has no such kernel. The gates' sums have 12 fraction bits, and their
// results 15.
#include <cmath>

#include "compiler/import/tflite/int16.h"
#include "compiler/import/tflite/lstm.h"
#include "compiler/import/tflite/quantized.h"
#include "compiler/ops/ops.h"
#include "host/exact_math.h"

namespace ingot::tflite {
namespace {

constexpr float kGateSumScale = 0x1p-12F;
constexpr double kGateScale = 0x1p-15;
// The three gates that take a sigmoid come first.
constexpr std::array kInt16GateOrder{kInputGate, kForgetGate, kOutputGate, kCandidateGate};

// Returns a function that multiplies rows with the steps `scale` by the weights `part` of all
// gates.
auto gate_product(const LstmLayer& layer, Value LstmLayer::Gate::* part, float scale, Value bias) {
  IntegerArithmetic integer{.rounding = IntegerArithmetic::Rounding::kOnce};
  for (const GateIndex index : kInt16GateOrder) {
    const Value weights = layer.gates.at(index).*part;
    integer.scales.insert(integer.scales.end(), static_cast<std::size_t>(weights->shape()[0]),
                          double{scale * symmetric_scale(weights)} / kGateSumScale);
  }
  return [=, weights = join_gates(layer, part, kInt16GateOrder)](Value x) {
    return matmul(x, weights, bias, {.b_is_transposed = true, .integer = integer});
  };
}

Value saturating_sum(Value a, Value b, Activation bounds = {}) {
  return integer_elementwise(a, b, {fn::kAdd, bounds, {.scales = {0.5, 0.5, 0x1p-14}}});
}

Value scaled_product(Value a, Value b, double factor, std::int32_t zero_point = 0) {
  return integer_elementwise(
      a, b, {fn::kMul, {}, {.output_zero_point = zero_point, .scales = {0, 0, factor}}});
}

}  // namespace

Value run_in_int16(LstmLayer& layer) {
  const LstmLayer::Gate& forget = layer.gates[kForgetGate];
  require(layer.activation == FusedActivation::TANH && !layer.is_coupled() &&
              layer.projection == nullptr && forget.peephole == nullptr && forget.norm == nullptr,
          "with int16 activations it takes tanh, and no coupled gates, projection, peepholes or "
          "normalisation");
  const float cell_scale = symmetric_scale(layer.state.cell);
  const float hidden_scale = symmetric_scale(layer.state.hidden);
  const float cell_unit = std::ldexp(1.0F, static_cast<int>(std::llround(exact::log2(cell_scale))));
  const float limit = std::trunc(static_cast<float>(double{layer.cell_clip} / cell_scale));
  const Activation clip =
      layer.cell_clip > 0 ? Activation{-std::min<float>(limit, INT16_MAX), limit} : Activation{};
  const std::int64_t width = forget.weights->shape()[0];

  const auto product = gate_product(layer, &LstmLayer::Gate::weights, symmetric_scale(layer.input),
                                    join_gates(layer, &LstmLayer::Gate::bias, kInt16GateOrder));
  const auto project = [&](const Values& x) { return product(x[0]); };
  const auto recurrent =
      gate_product(layer, &LstmLayer::Gate::recurrent_weights, hidden_scale, nullptr);
  return run_over_time(
      {layer.input}, layer.direction, project, {&layer.state.hidden, &layer.state.cell},
      [&](Value input) {
        const Value sums = saturating_sum(input, recurrent(layer.state.hidden));
        const Values gates =
            split(squash_int16(fn::kSigmoid, slice(sums, 1, 0, 3 * width), kGateSumScale), 1,
                  Shape(3, width));
        const Value candidate =
            squash_int16(fn::kTanh, slice(sums, 1, 3 * width, width), kGateSumScale);
        layer.state.cell = saturating_sum(
            scaled_product(gates[1], layer.state.cell, kGateScale),
            scaled_product(gates[0], candidate, kGateScale * kGateScale / cell_scale), clip);
        return layer.state.hidden =
                   scaled_product(squash_int16(fn::kTanh, layer.state.cell, cell_unit), gates[2],
                                  kGateScale * kGateScale / hidden_scale);
      });
}

}  // namespace ingot::tflite
