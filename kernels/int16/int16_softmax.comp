// The shader for a softmax with int16 results. Each result goes over its whole line.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/fixed_math.glsl"
#include "kernels/int16/curves.glsl"

FROZEN(22) uint kCount = 1;
FROZEN(23) bool kTakesInt8 = false;

int input_at(uint index) { return kTakesInt8 ? load_int8(0, index) : load_int16(0, index); }

int power_of(int below) {
  if (kTakesInt8) return int(load(1, -below)) & 0x7FFFFFFF;
  return interpolate(0, saturated(min(scale_twice(below, kMultiplier, kShift), 0) + 32767));
}

uvec2 result_at(uint index) {
  const uint first = index - index % kCount;
  int largest = -32768;
  for (uint i = 0; i < kCount; ++i) largest = max(largest, input_at(first + i));
  uint sum = 0;
  for (uint i = 0; i < kCount; ++i) {
    const uint power = power_of(input_at(first + i) - largest);
    sum = kTakesInt8 ? min(sum + (power + 2048 >> 12), 0x7FFFFFFF) : sum + power;
  }
  const int power = power_of(input_at(index) - largest);
  if (kTakesInt8) {
    const int zeros = 31 - findMSB(sum | 1 << 19);
    return widen(saturated(scale_twice(power, reciprocal(31, sum << zeros | 1u << 31), zeros - 27) - 32768));
  }
  sum = clamp(sum, 2, 0x7FFFFFFF);
  const int zeros = 31 - findMSB(sum);
  const int inverse = interpolate(513, saturated(int((sum << zeros - 1) + 8192 >> 14) - 98304));
  return widen(saturated(max((power * inverse >> 30 - zeros) + 1 >> 1, 0)));
}
