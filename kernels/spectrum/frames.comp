// The shader that cuts float frames out of floats or out of 16-bit samples.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/spectrum/frames.glsl"

FROZEN(20) bool kTakesPcm = false;
FROZEN(21) bool kRemovesMean = false;
FROZEN(22) float kEmphasis = 0;

uvec2 result_at(uint index) {
  const uint start = start_of(index / kSize), i = index % kSize;
  if (!kTakesPcm) return uvec2(floatBitsToUint(load_float(0, start + i) * load_float(1, i)), 0);
  int sum = 0;
  for (uint j = 0; kRemovesMean && j < kSize; ++j) sum += load_int16(0, start + j);
  // Dividing the whole part exactly keeps a constant signal's frame at zero.
  const int whole = sum < 0 ? -(-sum / int(kSize)) : sum / int(kSize);
  const float mean = float(whole) + float(sum - whole * int(kSize)) / float(kSize);
  precise const float own = float(load_int16(0, start + i)) - mean;
  precise const float before = float(load_int16(0, start + max(i, 1) - 1)) - mean;
  return uvec2(floatBitsToUint((own - kEmphasis * before) * load_float(1, i)), 0);
}
