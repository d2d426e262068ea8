// One time step of TensorFlow Lite's integer LSTM.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ops/gates.h"

namespace ingot {
namespace op {

// Inputs: those of kernels/recurrent/integer_lstm.fbs that it has. The result is the cell state if
// it is int16, and else the hidden state.
struct IntegerGates {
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

// See kernels/recurrent/integer_lstm.fbs. The peepholes may be null, and so may the other two.
struct IntegerLstmCell {
  op::IntegerGates factors;
  Value peepholes = nullptr;
  Value norm_weights = nullptr;
  Value norm_biases = nullptr;
};

// From the int32 products with the input and the hidden state, and the int16 cell state.
LstmState integer_lstm_step(const IntegerLstmCell& cell, Value projected_input, Value recurrent,
                            Value cell_state);

}  // namespace ingot
