// Describes one direction of any TFLite LSTM operator, and unrolls it in float32 or in integers.
#pragma once

#include "compiler/import/tflite/sequence.h"

namespace ingot::tflite {

// The LSTM's gates, in the order in which a TFLite operator lists their operands.
enum GateIndex : std::uint8_t { kInputGate, kForgetGate, kCandidateGate, kOutputGate };

// The operands and options of one direction of an LSTM. Their shapes have already been checked.
struct LstmLayer {
  // The parameters of one gate. Any that the layer lacks are null. The candidate gate never has a
  // peephole.
  struct Gate {
    Value weights = nullptr;
    Value auxiliary_weights = nullptr;
    Value recurrent_weights = nullptr;
    Value peephole = nullptr;
    Value bias = nullptr;
    Value norm = nullptr;
  };

  // Returns whether the input gate is computed as 1 - forget gate (CIFG). It then has no
  // parameters.
  bool is_coupled() const { return gates[kInputGate].weights == nullptr; }

  Value input = nullptr;
  Value auxiliary_input = nullptr;
  Direction direction = Direction::kForward;
  std::array<Gate, 4> gates = {};
  Value projection = nullptr;
  Value projection_bias = nullptr;
  LstmState state = {};
  FusedActivation activation = FusedActivation::TANH;
  // The limits on the magnitude of the cell state and of the projection. Zero means no clipping.
  float cell_clip = 0;
  float projection_clip = 0;
};

// Concatenates the parameter `part` of the gates listed in `order` along axis 0. Returns null if
// the gates lack that parameter.
Value join_gates(const LstmLayer& layer, Value LstmLayer::Gate::* part,
                 std::span<const GateIndex> order);

// Each of these functions runs `layer` over time and returns the sequence of hidden states. The
// final states are left in `layer.state`.
Value run_in_float(LstmLayer& layer);
Value run_in_int16(LstmLayer& layer);
Value run_in_integers(const Call& call, LstmLayer& layer);

}  // namespace ingot::tflite
