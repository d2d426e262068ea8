// Builds a quantised LSTM, with int8 weights and int16 gates, as TensorFlow Lite 2.19 computes it.
// Whether each scale factor is computed in float or in double affects the result, so the types here
// are deliberate.
#include <algorithm>
#include <cmath>

#include "compiler/import/tflite/lstm.h"
#include "compiler/import/tflite/quantized.h"
#include "host/exact_math.h"

namespace ingot::tflite {
namespace {

using Gate = LstmLayer::Gate;

std::uint8_t integer_bits_of(Value cell) {
  const auto exponent = static_cast<float>(exact::log2(symmetric_scale(cell)));
  const float bits = 15 + std::round(exponent);
  require(std::abs(exponent - std::round(exponent)) < 1e-3F && bits >= 0 && bits <= 6,
          "its cell state's scale {} must be a power of two from 2^-15 to 2^-9",
          symmetric_scale(cell));
  return static_cast<std::uint8_t>(bits);
}

// Converts `clip` to a whole number of quantisation steps of size `scale`, rounding down, and at
// most `highest`. A clip smaller than one step gives 0, which means no clipping.
float in_steps(float clip, float scale, float highest) {
  return std::trunc(std::min(clip / scale, highest));
}

op::IntegerGates::Gate factors_of(const Call& call, const LstmLayer& layer, GateIndex index) {
  const Gate& gate = layer.gates.at(index);
  const float sum = gate.norm != nullptr ? call.intermediate(index).scale : 0x1p-12F;
  op::IntegerGates::Gate factors{
      symmetric_scale(gate.weights) * scale_of(layer.input->type).scale / sum,
      symmetric_scale(gate.recurrent_weights) * scale_of(layer.state.hidden->type).scale / sum};
  if (gate.peephole != nullptr) {
    const double cell = std::ldexp(1, integer_bits_of(layer.state.cell) - 15);
    factors.peephole = static_cast<float>(cell * symmetric_scale(gate.peephole) / sum);
  }
  if (gate.norm != nullptr) {
    const float norm = symmetric_scale(gate.norm);
    factors.norm = std::ldexp(double{norm}, 12);
    factors.least_variance = static_cast<std::int32_t>(std::clamp(10'000 * norm, 1.0F, 0x1p30F));
  }
  return factors;
}

// Returns the function that projects the gated cell output, quantised as `from`, to the hidden
// state. It is the identity if the layer has no projection.
std::function<Value(Value)> projection_of(const Call& call, const LstmLayer& layer, Scale from) {
  if (layer.projection == nullptr) return std::identity();
  require(layer.gates[kForgetGate].peephole == nullptr ||
              layer.state.hidden->shape() == layer.state.cell->shape(),
          "with int8, peepholes and a projection to another width are not supported together: "
          "TensorFlow Lite then applies the peepholes to the wrong cells");
  const Scale to = scale_of(layer.state.hidden->type);
  const float limit = in_steps(layer.projection_clip, scale_of(call.output()).scale, INT8_MAX);
  const op::Matmul options{
      .b_is_transposed = true,
      .activation = limit > 0 ? Activation{-limit, limit} : Activation{},
      .integer = {{.output_zero_point = to.zero_point,
                   .scales = {symmetric_scale(layer.projection) * from.scale / to.scale}}}};
  const Value bias = bias_for_zero_point(layer.projection, from.zero_point, layer.projection_bias);
  return [=, weights = layer.projection](Value x) { return matmul(x, weights, bias, options); };
}

}  // namespace

Value run_in_integers(const Call& call, LstmLayer& layer) {
  require(layer.activation == FusedActivation::TANH,
          "the fused activation {} is not supported on int8; TANH is",
          EnumNameFusedActivation(layer.activation));
  require(call.declared(0)->element() == Type::kInt8, "it is not supported on quantised {}",
          to_string(call.declared(0)->element()));
  // The gates in the order that the integer LSTM kernels expect.
  constexpr std::array kOrder{kCandidateGate, kOutputGate, kForgetGate, kInputGate};
  const auto order = std::span(kOrder).first(layer.is_coupled() ? 3 : 4);
  const auto joined = [&](Value Gate::* part) { return join_gates(layer, part, order); };

  // Intermediate 4 holds the quantisation of the gated cell output. If a projection follows, the
  // reference kernel subtracts that zero point instead of adding it, so it is negated here.
  Scale passed = call.intermediate(4);
  if (layer.projection != nullptr) passed.zero_point = -passed.zero_point;
  const float limit = in_steps(layer.cell_clip, symmetric_scale(layer.state.cell), INT16_MAX);
  IntegerLstmCell cell{
      .factors = {.cell_integer_bits = integer_bits_of(layer.state.cell),
                  .hidden = static_cast<float>(0x1p-30 / passed.scale),
                  .hidden_zero_point = static_cast<std::int16_t>(passed.zero_point)},
      .peepholes = join_gates(layer, &Gate::peephole, order.subspan(1)),
      .norm_weights = joined(&Gate::norm)};
  if (limit > 0) cell.factors.cell_limit = static_cast<std::uint16_t>(limit);
  for (const GateIndex index : order) cell.factors.gates.push_back(factors_of(call, layer, index));
  const bool has_norm = cell.norm_weights != nullptr;
  if (has_norm) cell.norm_biases = joined(&Gate::bias);

  const auto project = projection_of(call, layer, passed);
  const Value weights = joined(&Gate::recurrent_weights);
  const Value bias = bias_for_zero_point(weights, scale_of(layer.state.hidden->type).zero_point);
  const auto input_sums = [input_weights = joined(&Gate::weights),
                           input_bias = has_norm ? nullptr : joined(&Gate::bias)](const Values& x) {
    return integer_sums(x[0], input_weights, input_bias);
  };
  return run_over_time({layer.input}, layer.direction, input_sums,
                       {&layer.state.hidden, &layer.state.cell}, [&](Value input) {
                         const Value recurrent =
                             wide_matmul(layer.state.hidden, weights, bias, true);
                         layer.state = integer_lstm_step(cell, input, recurrent, layer.state.cell);
                         return layer.state.hidden = project(layer.state.hidden);
                       });
}

}  // namespace ingot::tflite
