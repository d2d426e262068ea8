// The shader for pooling int16 images.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/window.glsl"
#include "kernels/int16/rounding.glsl"

const uint kMax = 0, kMean = 1, kSum = 2;
FROZEN(20) uint kFold = kMax;
FROZEN(21) uint kChannels = 1;
FROZEN(22) int kInputZeroPoint = 0;
FROZEN(23) int kMultiplier = 0;
FROZEN(24) int kShift = 0;

uvec2 result_at(uint index) {
  int total = kFold == kMax ? -32768 : 0;
  uint taps = 0;
  for (uint tap = 0; tap < kRowsTaps * kColumnsTaps; ++tap) {
    bvec4 are_on_image;
    const uint under = pixels_under(uvec4(index / kChannels), tap / kColumnsTaps, tap % kColumnsTaps, are_on_image).x;
    if (!are_on_image.x) continue;
    const int x = load_int16(0, under * kChannels + index % kChannels);
    total = kFold == kMax ? max(total, x) : total + x;
    ++taps;
  }
  uvec2 y = widen(total);
  if (kFold == kSum) y = scale(add64(y, multiply64(widen(-kInputZeroPoint), uvec2(taps, 0))), kMultiplier, kShift);
  if (kFold == kMean) {
    const uvec2 size = uvec2((magnitude64(y).x + taps / 2) / max(taps, 1), 0);
    y = total < 0 ? negate64(size) : size;
  }
  return limited(y);
}
