// Builds one direction of a float32 TFLite LSTM.
#include "compiler/import/tflite/lstm.h"

namespace ingot::tflite {
namespace {

using Gate = LstmLayer::Gate;

Activation bounds_for(float clip) { return clip > 0 ? Activation{-clip, clip} : Activation{}; }

// Returns a function that layer-normalises the sum of `gate` and then applies `activate`, or
// `usual` if `activate` is empty.
Activate normalizing(const Gate& gate, const Activate& activate, const Function& usual) {
  return [=](Value sum) {
    const Value centred = subtract(sum, reduce(fn::kMean, sum, {1}, true));
    const Value variance = reduce(fn::kMean, multiply(centred, centred), {1}, true);
    const Value deviation = elementwise(fn::kSqrt, {add(variance, scalar(sum, 1e-8))});
    const Value normal = add(multiply(divide(centred, deviation), gate.norm), gate.bias);
    return activate ? activate(normal) : elementwise(usual, {normal});
  };
}

}  // namespace

Value run_in_float(LstmLayer& layer) {
  // The gates in the order that `LstmCell` expects. `LstmCell` ignores the weights of a coupled
  // input gate, so the forget gate's weights fill that place.
  const std::array order{layer.is_coupled() ? kForgetGate : kInputGate, kOutputGate, kForgetGate,
                         kCandidateGate};
  const auto joined = [&](Value Gate::* part) { return join_gates(layer, part, order); };
  const bool has_norm = layer.gates[kForgetGate].norm != nullptr;

  LstmCell cell{.recurrent_weights = joined(&Gate::recurrent_weights),
                .coupling = layer.is_coupled() ? LstmCell::Coupling::kInputFromForget
                                               : LstmCell::Coupling::kNone,
                .cell_clip = bounds_for(layer.cell_clip),
                .squash = activation_of(layer.activation)};
  cell.activations[LstmCell::kCandidate] = cell.squash;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Gate& gate = layer.gates.at(order.at(i));
    const bool is_candidate = i == LstmCell::kCandidate;
    if (!is_candidate) cell.peepholes.at(i) = gate.peephole;
    Activate& activate = cell.activations.at(i);
    if (has_norm) activate = normalizing(gate, activate, is_candidate ? fn::kTanh : fn::kSigmoid);
  }

  const Value weights = joined(&Gate::weights);
  const Value bias = has_norm ? nullptr : joined(&Gate::bias);
  const Value auxiliary_weights = joined(&Gate::auxiliary_weights);
  const auto project = [&](const Values& x) {
    const Value own = matmul(x[0], weights, bias, {.b_is_transposed = true});
    return x.size() == 1
               ? own
               : add(own, matmul(x[1], auxiliary_weights, nullptr, {.b_is_transposed = true}));
  };
  return run_over_time(
      {layer.input, layer.auxiliary_input}, layer.direction, project,
      {&layer.state.hidden, &layer.state.cell}, [&](Value input) {
        layer.state = lstm_step(cell, input, layer.state);
        if (layer.projection != nullptr) {
          layer.state.hidden =
              matmul(layer.state.hidden, layer.projection, layer.projection_bias,
                     {.b_is_transposed = true, .activation = bounds_for(layer.projection_clip)});
        }
        return layer.state.hidden;
      });
}

}  // namespace ingot::tflite
