// The shader for int8 softmax, which follows int8.cpp. Each invocation writes one word (four
// results), and computes the maximum and the sum of every line that has an element in that word.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/fixed_math.glsl"
#include "kernels/glsl/float64.glsl"
#include "kernels/glsl/lines.glsl"
#include "kernels/glsl/float_math.glsl"

const uint kPowers = 1;
const int kSumIntegerBits = 12;
FROZEN(10) float kScale = 256;

int power_of(uint at, int top) { return int(load(kPowers, uint(top - load_int8(0, at)))); }

// Returns the largest element of `line` (x), and the multiplier (y) and shift (z) that normalise
// the line's exponentials.
ivec3 measure(uint line) {
  int top = -128;
  for (uint i = 0; i < kCount; ++i) top = max(top, load_int8(0, place_in(line, i)));
  uvec2 sum = uvec2(0);
  for (uint i = 0; i < kCount; ++i) {
    sum = add64(sum, uvec2(shift_right_rounded(power_of(place_in(line, i), top), kSumIntegerBits), 0));
  }
  if (!kRoundsTwice) {
    const uint total = float32_of(normalized(false, 62 + kSumIntegerBits, sum));
    return ivec3(top, bits_of(divide_exactly(kScale, from_bits(total))), 0);
  }
  const uint bounded = sum.y != 0 ? ~0u : max(sum.x, 1);
  const int zeros = 31 - findMSB(bounded);
  const int shift = zeros - kSumIntegerBits - (31 - 8);
  return shift < -31 ? ivec3(top, 0, 0) : ivec3(top, reciprocal(31, bounded << zeros), shift);
}

void main() {
  const uint first = 4 * invocation_index();
  if (first >= kLines * kCount) return;
  ivec4 powers, multipliers, shifts;
  ivec3 line;
  for (uint i = 0; i < 4; ++i) {
    const uint at = min(first + i, kLines * kCount - 1);
    if (i == 0 || (at % kCount == 0 && at == first + i)) line = measure(at / kCount);
    powers[i] = power_of(at, line.x);
    multipliers[i] = line.y;
    shifts[i] = line.z;
  }
  store(invocation_index(), pack_results(kRoundsTwice ? scale_rounding_twice(powers, multipliers, shifts)
                                                      : scale_rounding_to_even(powers, multipliers)));
}
