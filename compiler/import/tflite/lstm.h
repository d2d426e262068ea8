// One direction of any of the LSTM operators, in float32 or in integers.
#pragma once

#include "compiler/import/tflite/sequence.h"

namespace ingot::tflite {

// In the file's order.
enum GateIndex : std::uint8_t { kInputGate, kForgetGate, kCandidateGate, kOutputGate };

// Its operands, with their shapes checked.
struct LstmLayer {
  // A part that the layer lacks is null. The candidate has no peephole.
  struct Gate {
    Value weights = nullptr;
    Value auxiliary_weights = nullptr;
    Value recurrent_weights = nullptr;
    Value peephole = nullptr;
    Value bias = nullptr;
    Value norm = nullptr;
  };

  // Then the input gate is one less the forget gate, and has no parts.
  bool is_coupled() const { return gates[kInputGate].weights == nullptr; }

  Value input = nullptr;
  Value auxiliary_input = nullptr;
  Direction direction = Direction::kForward;
  std::array<Gate, 4> gates = {};
  Value projection = nullptr;
  Value projection_bias = nullptr;
  LstmState state = {};
  FusedActivation activation = FusedActivation::TANH;
  // Zero for none.
  float cell_clip = 0;
  float projection_clip = 0;
};

// One part of some gates, in that order, as one tensor. Null if they lack it.
Value join_gates(const LstmLayer& layer, Value LstmLayer::Gate::* part,
                 std::span<const GateIndex> order);

// Each returns the sequence of hidden states, and leaves the last states in the layer.
Value run_in_float(LstmLayer& layer);
Value run_in_integers(const Call& call, LstmLayer& layer);

}  // namespace ingot::tflite
