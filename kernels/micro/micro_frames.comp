// The shader that cuts int16 frames, as `micro_frames` in micro.cpp does.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/spectrum/frames.glsl"

const uint kNone = 0, kFrontEnd = 1;
FROZEN(20) int kShift = -1;
FROZEN(21) uint kScaling = kNone;

int windowed(uint start, uint i) {
  const int x = load_int16(0, start + i);
  return kShift < 0 ? x : clamp(x * load_int16(1, i) >> max(kShift, 0), -32768, 32767);
}

uvec2 result_at(uint index) {
  const uint width = kScaling == kNone ? kSize : kSize + 2;
  const uint start = start_of(index / width), i = index % width;
  if (kScaling == kNone) return uvec2(windowed(start, i), 0);
  int most = 0;
  for (uint j = 0; j < kSize; ++j) {
    const int x = windowed(start, j);
    if (kScaling == kFrontEnd) {
      most = max(most, abs(x) & 0x7FFF);
    } else {
      most = x > most ? x : bitfieldExtract(max(most, -x), 0, 16);
    }
  }
  const int shift = kScaling != kFrontEnd && most <= 0 ? 0 : 14 - findMSB(most);
  return uvec2(i < kSize ? windowed(start, i) << shift : i == kSize ? shift : 0, 0);
}
