// The shader for functions of one int16 that interpolate in a table.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/int16/curves.glsl"

const uint kTable = 0, kSigmoid = 1, kTanh = 2;
FROZEN(22) uint kKind = kTable;

uvec2 result_at(uint index) {
  if (kKind == kTable) return widen(interpolate(0, load_int16(0, index)));
  const int x = load_int16(0, index) * kMultiplier + (1 << kShift >> 1) >> kShift;
  const int bits = kKind == kTanh ? 8 : 9, at = abs(x) >> bits;
  int rise = (kKind == kTanh ? 32767 : 32766) << bits;
  if (at < 255) rise = (load_int16(1, at) << bits) + (abs(x) & (1 << bits) - 1) * (load_int16(1, at + 1) - load_int16(1, at));
  if (x < 0) rise = -rise - 1;
  return widen(kKind == kTanh ? rise + 128 >> 8 : 16384 + (rise + 512 >> 10));
}
