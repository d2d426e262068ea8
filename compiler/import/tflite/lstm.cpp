// Imports TFLite's three LSTM operators, which differ mainly in the order of their inputs.
#include "compiler/import/tflite/lstm.h"

#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {
namespace {

// The index of the first input in each group of an LSTM operator's inputs. The group at `weights`
// has four input weights, four recurrent weights, three peepholes, four biases, and then the
// projection's weights and bias.
struct Places {
  std::size_t weights;
  std::size_t states;
  std::optional<std::size_t> norms = {};
  std::size_t auxiliary_weights = 0;
};
constexpr Places kOneWay{1, 18, 20};

void read_operands(const Call& call, const Places& at, LstmLayer& layer) {
  const auto has = [&](std::size_t index) { return call.optional(index) != nullptr; };
  const std::int64_t width = rows_of(call, at.weights + kOutputGate);
  const bool projects = has(at.weights + 15);
  const std::int64_t hidden = projects ? rows_of(call, at.weights + 15) : width;
  for (std::size_t i = has(at.weights) ? kInputGate : kForgetGate; i < layer.gates.size(); ++i) {
    LstmLayer::Gate& gate = layer.gates.at(i);
    gate.weights = parameter(call, at.weights + i, {width, layer.input->shape()[2]});
    gate.recurrent_weights = parameter(call, at.weights + 4 + i, {width, hidden});
    gate.bias = parameter(call, at.weights + 11 + i, {width});
    if (i != kCandidateGate && (has(at.weights + 8) || has(at.weights + 9) || has(at.weights + 10)))
      gate.peephole = parameter(call, at.weights + 8 + std::min<std::size_t>(i, 2), {width});
    if (at.norms && has(*at.norms + kForgetGate))
      gate.norm = parameter(call, *at.norms + i, {width});
    if (layer.auxiliary_input != nullptr) {
      gate.auxiliary_weights =
          parameter(call, at.auxiliary_weights + i, {width, layer.auxiliary_input->shape()[2]});
    }
  }
  if (projects || has(at.weights + 16))
    layer.projection = parameter(call, at.weights + 15, {hidden, width});
  if (has(at.weights + 16)) layer.projection_bias = parameter(call, at.weights + 16, {hidden});
  const std::int64_t batch = layer.input->shape()[1];
  layer.state = {state_of(call, at.states, {batch, hidden}),
                 state_of(call, at.states + 1, {batch, width})};
}

template <typename Options>
Value run(const Call& call, const Options& options, const Places& at, LstmLayer layer) {
  require(options.cell_clip >= 0 && options.projection_clip >= 0, "its clips {} and {} are invalid",
          options.cell_clip, options.projection_clip);
  layer.activation = options.activation;
  layer.cell_clip = options.cell_clip;
  layer.projection_clip = options.projection_clip;
  read_operands(call, at, layer);
  const Value all = !layer.input->type.quantization          ? run_in_float(layer)
                    : layer.input->element() == Type::kInt16 ? run_in_int16(layer)
                                                             : run_in_integers(call, layer);
  call.update(at.states, layer.state.hidden);
  call.update(at.states + 1, layer.state.cell);
  return all;
}

// Imports the oldest, "basic" form of LSTM, which has one weight matrix for the concatenated input
// and hidden state. Besides the two new states, it outputs that concatenation and the gates' sums.
Outputs basic_step(const Call& call, const LSTMOptionsT& options) {
  require(options.activation == FusedActivation::TANH && options.cell_clip == 0 &&
              options.projection_clip == 0,
          "its basic form takes tanh and no clips");
  const Value joined = concat({unquantized(call[0]), call[1]}, -1);
  const Value sums = matmul(joined, call[2], call[3], {.b_is_transposed = true});
  const Values gates = split(sums, -1, Shape(4, sums->shape().back() / 4));
  require(call[4]->shape() == gates[0]->shape() && call[1]->shape() == gates[0]->shape(),
          "its states {} and {} do not fit its weights {}", to_string(call[1]->shape()),
          to_string(call[4]->shape()), to_string(call[2]->shape()));
  const auto gate = [&](std::size_t index) { return elementwise(fn::kSigmoid, {gates[index]}); };
  const Value taken = multiply(gate(0), elementwise(fn::kTanh, {gates[1]}));
  const Value cell = add(taken, multiply(gate(2), call[4]));
  const Value hidden = multiply(gate(3), elementwise(fn::kTanh, {cell}));
  if (call.is_variable(1)) call.update(1, hidden);
  if (call.is_variable(4)) call.update(4, cell);
  return Values{hidden, cell, joined, sums};
}

Outputs lstm_step(const Call& call) {
  const auto options = call.options<LSTMOptions>();
  if (options.is_basic) return basic_step(call, options);
  const Value x = reshape(call[0], {1, rows_of(call, 0), -1});
  return squeeze(run(call, options, kOneWay, {x}), {0});
}

Outputs one_way_lstm(const Call& call) {
  const auto options = call.options<UnidirectionalSequenceLSTMOptions>();
  const Value x = in_time_order(call[0], options.time_major);
  return in_time_order(run(call, options, kOneWay, {x}), options.time_major);
}

Outputs two_way_lstm(const Call& call) {
  const auto options = call.options<BidirectionalSequenceLSTMOptions>();
  const TwoWays x(unquantized(call[0]), call.optional(39),
                  call.optional(40 + kForgetGate) != nullptr, options.time_major);
  const Value forward = run(call, options, {1, 35, {}, 40}, {x.forward, x.auxiliary});
  const Value backward = run(call, options, {18, 37, {}, 44},
                             {unquantized(x.backward), x.auxiliary, Direction::kBackward});
  return both_ways(forward, backward, options.merge_outputs, options.time_major);
}

constexpr Operator kLstmOperators[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM", two_way_lstm, "float32"},
    {"LSTM", lstm_step,
     "as UNIDIRECTIONAL_SEQUENCE_LSTM; the basic form is float32, with tanh and no clips"},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", one_way_lstm,
     "no diagonal recurrent weights; with int8, int16 gates and tanh, and no peepholes beside a "
     "projection to another width; with int16, only the plain form"},
};

}  // namespace

Value join_gates(const LstmLayer& layer, Value LstmLayer::Gate::* part,
                 std::span<const GateIndex> order) {
  Values parts;
  for (const GateIndex index : order) parts.push_back(layer.gates.at(index).*part);
  return parts[0] != nullptr ? concat(parts, 0) : nullptr;
}

std::span<const Operator> lstm_operators() { return kLstmOperators; }

}  // namespace ingot::tflite
