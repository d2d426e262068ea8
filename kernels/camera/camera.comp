// The camera kernels' shader, with the arithmetic of camera.cpp and formats.h.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"

const uint kRgb888 = 0, kRgb565 = 1, kRgb565Swapped = 2, kGray = 3, kYuyv = 4;
FROZEN(10) uint kFormat = kRgb888;
FROZEN(11) uint kHeight = 1;
FROZEN(12) uint kWidth = 1;
// The offsets of the two `fb::Sweeping` in the parameter block, in words.
FROZEN(13) uint kRowsAt = 0;
FROZEN(14) uint kColumnsAt = 0;
FROZEN(15) uint kColumns = 1;
FROZEN(16) bool kIsGrey = false;
FROZEN(17) bool kIsBgr = false;
FROZEN(18) bool kHasTables = false;

int byte_at(uint at) { return int(load_narrow(0, at, 1) & 255); }

ivec3 from_yuv(int y, int u, int v) {
  const ivec3 chroma = ivec3(0, -25675, 132201) * (u - 128) + ivec3(104597, -53279, 0) * (v - 128);
  return clamp(76309 * (max(y, 16) - 16) + (1 << 15) + chroma >> 16, 0, 255);
}

ivec3 pixel(uint y, uint x) {
  const uint at = y * kWidth + x;
  if (kFormat == kRgb888) return ivec3(byte_at(3 * at), byte_at(3 * at + 1), byte_at(3 * at + 2));
  if (kFormat == kGray) return ivec3(byte_at(at));
  if (kFormat == kYuyv) return from_yuv(byte_at(2 * at), byte_at(at / 2 * 4 + 1), byte_at(at / 2 * 4 + 3));
  if (kFormat == kRgb565 || kFormat == kRgb565Swapped) {
    const uint high = kFormat == kRgb565 ? 1 : 0;
    const int bits = byte_at(2 * at + high) << 8 | byte_at(2 * at + 1 - high);
    return ivec3(bits >> 11, bits >> 5 & 63, bits & 31) * ivec3(33, 65, 33) >> ivec3(2, 4, 2);
  }
  const uint colour = (kHeight + y / 2) * kWidth + x / 2 * 2;
  return from_yuv(byte_at(at), byte_at(colour), byte_at(colour + 1));
}

// Returns two neighbouring pixels, and the weight of the second.
ivec3 between(uint sweep, uint i) {
  const int ends = int(load(kParams, sweep + 3));
  const int place = clamp(int(load(kParams, sweep + 1) + i * load(kParams, sweep + 2)), ends << 16, ends & ~0xFFFF);
  const int weight = place >> 5 & 2047;
  return ivec3(place >> 16, (place >> 16) + int(weight != 0), weight);
}

ivec3 blend(ivec3 a, ivec3 b, int weight) { return (a << 11) + (b - a) * weight; }

uvec2 result_at(uint index) {
  const uint channels = kIsGrey ? 1 : 3, channel = index % channels;
  const ivec3 y = between(kRowsAt, index / channels / kColumns), x = between(kColumnsAt, index / channels % kColumns);
  const ivec3 rgb = blend(blend(pixel(y.x, x.x), pixel(y.x, x.y), x.z), blend(pixel(y.y, x.x), pixel(y.y, x.y), x.z), y.z) +
                    (1 << 21) >> 22;
  const int value = kIsGrey ? 19595 * rgb.r + 38470 * rgb.g + 7471 * rgb.b + (1 << 15) >> 16 : rgb[kIsBgr ? 2 - channel : channel];
  return uvec2(kHasTables ? load_narrow(1, 256 * channel + value, 1) : value, 0);
}
