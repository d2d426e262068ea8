// The shader of a filter bank, in float32 or with 64-bit sums of uint32.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/int64.glsl"
#include "kernels/glsl/results.glsl"

FROZEN(10) bool kIsFloat = true;
FROZEN(11) uint kBins = 1;
FROZEN(12) uint kFilters = 1;
// The offset of the filters in the parameter block, in words.
FROZEN(13) uint kFiltersAt = 0;
FROZEN(14) float kLeast = 0;

uvec2 result_at(uint index) {
  uint weights = 0;
  for (uint i = 0; i < index % kFilters; ++i) weights += load(kParams, kFiltersAt + i) >> 16;
  const uint own = load(kParams, kFiltersAt + index % kFilters), first = index / kFilters * kBins + (own & 0xFFFF);
  float real = 0;
  uvec2 whole = uvec2(0);
  for (uint i = 0; i < own >> 16; ++i) {
    if (kIsFloat) {
      real += load_float(0, first + i) * load_float(1, weights + i);
    } else {
      whole = add64(whole, multiply64(uvec2(load(0, first + i), 0), widen(load_int16(1, weights + i))));
    }
  }
  if (kLeast > 0 && real < kLeast) real = kLeast;
  return kIsFloat ? uvec2(floatBitsToUint(real), 0) : whole;
}
