// One time step of TensorFlow Lite's integer LSTM.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ops/gates.h"

namespace ingot {
namespace op {

// The fused gate arithmetic of one integer LSTM time step. The inputs are those listed in
// kernels/recurrent/integer_lstm.fbs, without the absent optional ones. A node of type int16 gives
// the new cell state, and a node of type int8 gives the new hidden state.
struct IntegerGates {
  // The real factors that rescale each term of one gate's sum.
  struct Gate {
    double input = 0;
    double recurrent = 0;
    double peephole = 0;
    double norm = 0;
    std::int32_t least_variance = 1;
    bool operator==(const Gate&) const = default;
  };

  std::vector<Gate> gates;
  bool has_peepholes = false;
  bool has_norm = false;
  std::uint8_t cell_integer_bits = 0;
  std::uint16_t cell_limit = 1 << 15;
  double hidden = 0;
  std::int16_t hidden_zero_point = 0;

  static constexpr std::string_view kName = "integer_gates";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const IntegerGates&) const = default;
};

}  // namespace op

// The parameters and constant operands of an integer LSTM; see kernels/recurrent/integer_lstm.fbs.
// `peepholes` may be null. `norm_weights` and `norm_biases` are null if there is no layer norm.
struct IntegerLstmCell {
  op::IntegerGates factors;
  Value peepholes = nullptr;
  Value norm_weights = nullptr;
  Value norm_biases = nullptr;
};

// Builds one time step, and returns the new hidden and cell states. `projected_input` and
// `recurrent` are the int32 products of the weights with the input and with the hidden state.
// `cell_state` is the previous int16 cell state.
LstmState integer_lstm_step(const IntegerLstmCell& cell, Value projected_input, Value recurrent,
                            Value cell_state);

}  // namespace ingot
