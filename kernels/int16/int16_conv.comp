// The shader for dense and depthwise convolutions of int16 images.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/window.glsl"
#include "kernels/int16/rounding.glsl"

FROZEN(20) uint kGroups = 1;
FROZEN(21) uint kInputs = 1;
FROZEN(22) uint kOutputs = 1;
FROZEN(23) bool kIsDepthwise = false;
FROZEN(24) bool kHasBias = false;
FROZEN(25) bool kHasWideWeights = false;
FROZEN(26) int kPadding = 0;
FROZEN(27) bool kHasNarrowSums = false;
FROZEN(28) int kWeightZeroPoint = 0;

uvec2 result_at(uint index) {
  const uint pixel = index / (kGroups * kOutputs), n = index % (kGroups * kOutputs);
  const uint taps = kRowsTaps * kColumnsTaps;
  uvec2 sum = kHasBias ? uvec2(load_integer(2, n, !kHasNarrowSums)) : uvec2(0);
  for (uint tap = 0; tap < taps; ++tap) {
    bvec4 are_on_image;
    const uint under = pixels_under(uvec4(pixel), tap / kColumnsTaps, tap % kColumnsTaps, are_on_image).x;
    for (uint c = 0; c < kInputs; ++c) {
      const int x = are_on_image.x ? load_int16(0, (under * kGroups + n / kOutputs) * kInputs + c) : kPadding;
      const uint at = kIsDepthwise ? tap * kGroups + n : (n * taps + tap) * kInputs + c;
      sum = add64(sum, widen(x * (kHasWideWeights ? load_int16(1, at) : load_int8(1, at) - kWeightZeroPoint)));
    }
  }
  const uint at = kPerChannel ? n : 0;
  const int shift = int(load(4, at));
  return limited(scale(kHasNarrowSums ? widen(int(sum.x)) : sum, int(load(3, at)),
                       kHasNarrowSums && kRounding != kTwice ? max(shift, 33) : shift));
}
