// The shader for int8 convolutions with int4 weights.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/coded/coded.glsl"
#include "kernels/glsl/requantize.glsl"
#include "kernels/glsl/results.glsl"

// The packing, as in product.glsl, and the length of a run of nibbles.
FROZEN(20) uint kWidth = 1;
FROZEN(21) uint kDepth = 1;
FROZEN(22) uint kPaddedRows = 1;
FROZEN(23) uint kRun = 4;
FROZEN(24) int kPadding = 0;
FROZEN(25) int kInputZeroPoint = 0;

int weight_at(uint k, uint channel) {
  const uint n = channel % kMatrixColumns;
  const uint index = (k - k % kDepth) * kWidth + k % kDepth + (n - n % kWidth) * kPaddedRows + n % kWidth * kDepth;
  const uint at = channel / kMatrixColumns * kMatrixBytes + index / (2 * kRun) * kRun + index % kRun;
  return bitfieldExtract(int(load_narrow(1, at, 1)), int(index / kRun % 2 * 4), 4);
}

uvec2 result_at(uint index) {
  const uint channel = index % kChannels;
  int sum = kHasBias ? int(load(2, channel)) : 0;
  for (uint tap = 0; tap < kTaps; ++tap) {
    bvec4 are_on_image;
    const uint under = pixels_under(uvec4(index / kChannels), tap / kColumnsTaps, tap % kColumnsTaps, are_on_image).x;
    for (uint c = 0; c < kInputs; ++c) {
      const int x = are_on_image.x ? load_int8(0, (under * kGroups + channel / kOutputs) * kInputs + c) : kPadding;
      sum += (x - kInputZeroPoint) * weight_at(tap * kInputs + c, channel);
    }
  }
  return uvec2(requantize(ivec4(sum), uvec4(channel), 3), 0);
}
