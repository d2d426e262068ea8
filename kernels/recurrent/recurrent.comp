// The shader for the float32 LSTM and GRU gate arithmetic of recurrent.fbs.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/float_math.glsl"
#include "kernels/glsl/results.glsl"

const uint kLstmCell = 0, kLstmHidden = 1, kGru = 2;
FROZEN(10) uint kCell = kLstmCell;
FROZEN(11) uint kWidth = 1;

uvec2 result_at(uint index) {
  const uint first = index / kWidth * (kCell == kGru ? 3 : 4) * kWidth + index % kWidth;
#define GATE(operand, gate) load_float(operand, first + gate * kWidth)
#define SUM(gate) (GATE(0, gate) + GATE(1, gate))
  const float c = load_float(2, index);
  float result;
  if (kCell == kLstmCell) {
    result = sigmoid(SUM(2)) * c + sigmoid(SUM(0)) * hyperbolic_tangent(SUM(3));
  } else if (kCell == kLstmHidden) {
    result = sigmoid(SUM(1)) * hyperbolic_tangent(c);
  } else {
    const float kept = sigmoid(SUM(0));
    result = (1 - kept) * hyperbolic_tangent(GATE(0, 2) + sigmoid(SUM(1)) * GATE(1, 2)) + kept * c;
  }
  return uvec2(bits_of(result), 0);
}
