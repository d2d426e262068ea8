// The shader for float32 convolutions with coded weights. Each invocation decodes the weights of one
// channel, and uses each for four pixels.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/coded/coded.glsl"

const uint kFloat16 = 0, kInt8 = 1, kInt4 = 2;
FROZEN(20) uint kCode = kFloat16;
FROZEN(21) uint kBlock = 2;
FROZEN(22) bool kHasZeroPoints = false;
FROZEN(23) uint kPixels = 1;
FROZEN(24) bool kHasResidual = false;
FROZEN(25) float kMin = 0;
FROZEN(26) float kMax = 0;

float weight_at(uint row, uint channel) {
  const uint column = channel % kMatrixColumns, panel = column & ~15;
  const uint bytes = kCode == kFloat16 ? 2 : 1;
  const uint at = channel / kMatrixColumns * kMatrixBytes + panel * (kMatrixBytes / kMatrixColumns) +
                  ((kCode == kInt4 ? row / 2 : row) * min(16, kMatrixColumns - panel) + column - panel) * bytes;
  const uint bits = load_narrow(1, at, 1);
  // A driver may flush a subnormal float16 to zero.
  if (kCode == kFloat16) return (bits & 0x7C00) != 0 ? unpackHalf2x16(bits).x : float(bits & 0x3FF) * ((bits & 0x8000) != 0 ? -1.0 : 1.0) / 16777216;
  const uint index = row / kBlock * kChannels + channel;
  const int q = kCode == kInt8 ? bitfieldExtract(int(bits), 0, 8) : bitfieldExtract(int(bits), int(row % 2 * 4), 4);
  return float(q - (kHasZeroPoints ? load_int8(4, index) : 0)) * load_float(3, index);
}

void main() {
  const uint first = invocation_index() / kChannels * 4, channel = invocation_index() % kChannels;
  if (first >= kPixels) return;
  const uvec4 pixels = min(first + uvec4(0, 1, 2, 3), kPixels - 1);
  vec4 sums = vec4(0);
  for (uint tap = 0; tap < kTaps; ++tap) {
    bvec4 are_on_image;
    const uvec4 at = (pixels_under(pixels, tap / kColumnsTaps, tap % kColumnsTaps, are_on_image) * kGroups + channel / kOutputs) * kInputs;
    for (uint c = 0; c < kInputs; ++c) {
      const vec4 x = vec4(load_float(0, at.x + c), load_float(0, at.y + c), load_float(0, at.z + c), load_float(0, at.w + c));
      sums += mix(vec4(0), x, are_on_image) * weight_at(tap * kInputs + c, channel);
    }
  }
  if (kHasBias) sums += load_float(2, channel);
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    if (first + i >= kPixels) continue;
    const uint index = (first + i) * kChannels + channel;
    const float sum = kHasResidual ? sums[i] + load_float(5, index) : sums[i];
    // NaN is detected from its bits, because a driver may assume that no float is NaN.
    const uint bits = floatBitsToUint(sum);
    store(index, (bits & 0x7FFFFFFF) > 0x7F800000 ? bits : floatBitsToUint(min(max(sum, kMin), kMax)));
  }
}
