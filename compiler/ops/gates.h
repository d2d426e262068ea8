// Builds one float32 time step of a recurrent layer: an LSTM, a GRU or a plain RNN.
//
// The caller first multiplies the whole input sequence by the input weights and adds the bias. It
// then passes each time step's [batch, gates * width] rows of that product as `projected_input`.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// The fused gate arithmetic of one time step, which gives a new cell or hidden state. Inputs: the
// projected input and the product with the hidden state, both [batch, gates * width], and a state
// [batch, width]. kernels/recurrent/recurrent.fbs has the formulas.
struct Gates {
  Function function;  // fn::kLstmCell, kLstmHidden or kGru.

  static constexpr std::string_view kName = "gates";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Gates&) const = default;
};

}  // namespace op

// Builds an activation function. An empty one selects the default: the sigmoid for a gate, and tanh
// elsewhere. A standard cell with only defaults becomes one or two fused steps after its matmul.
// Any other cell is built from elementwise nodes.
using Activate = std::function<Value(Value)>;

struct LstmCell {
  // The order in which the gates are stored in the weights and in the projected input.
  enum Gate : std::uint8_t { kInput, kOutput, kForget, kCandidate };
  // Whether the input gate is computed as 1 - forget, or the forget gate as 1 - input.
  enum class Coupling : std::uint8_t { kNone, kInputFromForget, kForgetFromInput };

  // The weights that multiply the hidden state: [4 * width, the hidden state's width].
  Value recurrent_weights = nullptr;
  // The peephole weights of the input, output and forget gates: each is [width], or null. The
  // gate's sum gains the cell state multiplied by these weights.
  std::array<Value, 3> peepholes = {};
  // The activation function of each gate, indexed by `Gate`.
  std::array<Activate, 4> activations = {};
  Coupling coupling = Coupling::kNone;
  Activation cell_clip = {};
  // The activation that is applied to the new cell state before the output gate multiplies it.
  Activate squash = {};
};

struct LstmState {
  Value hidden;
  Value cell;
};

// Builds one LSTM time step from the previous `state`, and returns the new state.
LstmState lstm_step(const LstmCell& cell, Value projected_input, LstmState state);

// The weights and options of a GRU. Its gates are stored in the order update, reset, candidate.
struct GruCell {
  // The weights that multiply the hidden state are [3 * width, width]. Their bias is [3 * width],
  // or null.
  Value recurrent_weights = nullptr;
  Value recurrent_bias = nullptr;
  // If true, the reset gate scales the product of the hidden state and its weights. If false, it
  // scales the hidden state before that product.
  bool resets_product = true;
  Activate gate = {};
  Activate candidate = {};
};

// Builds one GRU time step, and returns the new hidden state.
Value gru_step(const GruCell& cell, Value projected_input, Value hidden);

// Builds one plain RNN time step, activate(projected_input + hidden * transpose(weights)), and
// returns the new hidden state. `recurrent_weights` is [width, width].
Value rnn_step(Value recurrent_weights, const Activate& activate, Value projected_input,
               Value hidden);

}  // namespace ingot
