// The shader for the integer LSTM gates of integer_lstm.fbs. It does not support layer
// normalisation. It computes the cell state if `kResultBytes` is 2, and the hidden state if it is
// 1.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/fixed_math.glsl"
#include "kernels/glsl/results.glsl"
#include "kernels/glsl/values.glsl"

const uint kCandidate = 0, kOutputGate = 1, kForget = 2, kInputGate = 3;
const uint kInt16 = 2 | kSigned;
FROZEN(10) uint kWidth = 1;
FROZEN(11) uint kGates = 4;
FROZEN(12) bool kHasPeepholes = false;
FROZEN(13) int kCellBits = 0;
FROZEN(14) int kCellLimit = 32768;
FROZEN(15) int kHiddenZeroPoint = 0;
// The offset of the gates' factors in the parameter block, the size of one gate's factors, and the
// offset of the hidden state's factor. All three are in words.
FROZEN(16) uint kGatesAt = 0;
FROZEN(17) uint kWordsPerGate = 0;
FROZEN(18) uint kHiddenAt = 0;

int scale(int x, uint factor_at) {
  return scale_rounding_twice(x, int(load(kParams, factor_at)), int(load(kParams, factor_at + 1)));
}

int add_saturated(int sum, int term) { return sum + clamp(term, -32768 - sum, 32767 - sum); }

int sum_of(uint gate, uint index, int cell) {
  const uint at = (index / kWidth * kGates + gate) * kWidth + index % kWidth;
  const uint factors = kGatesAt + gate * kWordsPerGate;
  const int both = add_saturated(add_saturated(0, scale(int(load(0, at)), factors)),
                                 scale(int(load(1, at)), factors + 2));
  if (!kHasPeepholes || gate == kCandidate) return both;
  const int weight = int(load_value(3, (gate - 1) * kWidth + index % kWidth, kInt16).x);
  return add_saturated(both, scale(weight * cell, factors + 4));
}

uvec2 result_at(uint index) {
  const int cell = int(load_value(2, index, kInt16).x);
  if (kResultBytes == 1) {
    const int product = fixed_logistic(sum_of(kOutputGate, index, cell), 3) * fixed_tangent(cell, kCellBits);
    return widen(clamp(add_saturated(kHiddenZeroPoint, scale(product, kHiddenAt)), -128, 127));
  }
  const int kept = fixed_logistic(sum_of(kForget, index, cell), 3);
  const int taken = kGates == 3 ? 32767 - kept : fixed_logistic(sum_of(kInputGate, index, cell), 3);
  const int added = taken * fixed_tangent(sum_of(kCandidate, index, cell), 3);
  const int sum = add_saturated(shift_right_rounded(kept * cell, 15), shift_right_rounded(added, 15 + kCellBits));
  return widen(clamp(sum, -kCellLimit, kCellLimit));
}
