// The GLSL version of kernels/pool/rules.h: how a pooling accumulator starts, takes in an element
// and becomes a result. `kFold` has the values of `Fold` in kernels/reduce/accumulate.fbs.
#ifndef INGOT_RULES_GLSL
#define INGOT_RULES_GLSL
#include "kernels/glsl/fixed_math.glsl"
#include "kernels/glsl/float_math.glsl"

const uint kFoldSum = 0, kFoldMean = 1, kFoldMax = 2, kFoldScaledMean = 3;
FROZEN(20) uint kFold = kFoldSum;
FROZEN(21) bool kIsInt8 = false;
FROZEN(22) float kMinimum = 0;
FROZEN(23) float kMaximum = 0;
FROZEN(24) int kLowest = -128;
FROZEN(25) int kHighest = 127;
FROZEN(26) int kInputZeroPoint = 0;
FROZEN(27) int kOutputZeroPoint = 0;
FROZEN(28) float kScale = 1;

// Returns an accumulator's initial value. An accumulator holds an int32 or the bits of a float.
uint start_total() {
  return kFold != kFoldMax ? 0 : kIsInt8 ? uint(-128) : kInfinityBits | kSignBit;
}

uint fold_floats(uint a, uint b) {
  precise const float sum = from_bits(a) + from_bits(b);
  return bits_of(kFold == kFoldMax ? maximum(from_bits(a), from_bits(b)) : sum);
}

// Returns the accumulator `total` combined with element `at` of input 0.
uint fold_in(uint total, uint at) {
  if (!kIsInt8) return fold_floats(total, load(0, at));
  const int x = load_int8(0, at);
  return uint(kFold == kFoldMax ? max(int(total), x) : int(total) + x - kInputZeroPoint);
}

uint finish_total(uint total, uint divisor) {
  if (!kIsInt8) {
    const float result = kFold == kFoldMean ? divide_exactly(from_bits(total), float(divisor)) : from_bits(total);
    return bits_of(at_most(at_least(result, kMinimum), kMaximum));
  }
  int result = int(total);
  if (kFold == kFoldMean) {
    result = sign(result) * int((uint(abs(result)) + divisor / 2) / divisor) + kOutputZeroPoint;
  } else if (kFold == kFoldScaledMean) {
    const float factor = divide_exactly(kScale, float(divisor));
    result = scale_rounding_to_even(result, int(bits_of(factor))) + kOutputZeroPoint;
  }
  return uint(clamp(result, kLowest, kHighest));
}

#endif
