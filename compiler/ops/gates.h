// One float32 time step of a recurrent layer.
//
// The caller multiplies the whole sequence by the input's weights at once. It hands each time step
// its [batch, gates * width] rows of that product, bias included.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: those of kernels/recurrent/recurrent.fbs.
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

// Empty for the usual function of its place: the logistic for a gate, and tanh elsewhere. A cell
// with only those is one or two steps after its matmul, and any other is elementwise nodes.
using Activate = std::function<Value(Value)>;

struct LstmCell {
  // The order of the gates.
  enum Gate : std::uint8_t { kInput, kOutput, kForget, kCandidate };
  // A gate that is one less another.
  enum class Coupling : std::uint8_t { kNone, kInputFromForget, kForgetFromInput };

  // [4 * width, the hidden state's width]
  Value recurrent_weights = nullptr;
  // What the cell state adds to each of the first three gates: [width], or null.
  std::array<Value, 3> peepholes = {};
  // From each gate's sum to its value.
  std::array<Activate, 4> activations = {};
  Coupling coupling = Coupling::kNone;
  Activation cell_clip = {};
  // From the new cell state to what the output gate lets through.
  Activate squash = {};
};

struct LstmState {
  Value hidden;
  Value cell;
};

LstmState lstm_step(const LstmCell& cell, Value projected_input, LstmState state);

// Its gates are the update, the reset and the candidate.
struct GruCell {
  // [3 * width, width], and [3 * width] or null.
  Value recurrent_weights = nullptr;
  Value recurrent_bias = nullptr;
  // Whether the reset gate scales the product with the hidden state, or else that state before it.
  bool resets_product = true;
  Activate gate = {};
  Activate candidate = {};
};

Value gru_step(const GruCell& cell, Value projected_input, Value hidden);

// The weights are [width, width].
Value rnn_step(Value recurrent_weights, const Activate& activate, Value projected_input,
               Value hidden);

}  // namespace ingot
