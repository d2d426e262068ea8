// The shader for the quantised int8 elementwise functions of quantized.fbs. Each invocation
// computes one 32-bit word, which holds four results.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/walk.glsl"
#include "kernels/glsl/requantize.glsl"

// The first four values match the C++ enum `QuantizedFunction`, which has no squared difference.
const uint kAdd = 0, kSub = 1, kMul = 2, kPrelu = 3, kSquaredDifference = 4;
FROZEN(10) uint kFunction = kAdd;
FROZEN(11) uint kCount = 1;
FROZEN(12) int kZeroPointOfA = 0;
FROZEN(13) int kZeroPointOfB = 0;

// The offsets of the multipliers and shifts in the parameter block, in words. Their values are
// loaded at run time, so steps that differ only in those values can share one shader module.
FROZEN(14) uint kMultipliersAt = 0;
FROZEN(15) uint kShiftsAt = 0;

ivec4 scale(ivec4 x, uint factor) {
  const ivec4 multiplier = ivec4(load(kParams, kMultipliersAt + factor));
  return kRoundsTwice ? scale_rounding_twice(x, multiplier, ivec4(load(kParams, kShiftsAt + factor)))
                      : scale_rounding_to_even(x, multiplier);
}

ivec4 sum(ivec4 a, ivec4 b) {
  if (kRoundsTwice) {
    const ivec4 second = scale(b << 20, 1);
    return scale(scale(a << 20, 0) + (kFunction == kSub ? -second : second), 2);
  }
  precise const vec4 second = vec4(b) * load_float(kParams, kMultipliersAt + 1);
  precise const vec4 total = vec4(a) * load_float(kParams, kMultipliersAt) + (kFunction == kSub ? -second : second);
  return ivec4(roundEven(clamp(total, -512, 512)));
}

ivec4 apply(ivec4 a, ivec4 b) {
  if (kFunction <= kSub) return sum(a, b);
  if (kFunction == kMul) return scale(a * b, 2);
  if (kFunction == kPrelu) return mix(scale(a, 0), scale(a * b, 2), lessThan(a, ivec4(0)));
  const ivec4 difference = scale(a << 7, 0) - scale(b << 7, 1);
  return scale(difference * difference, 2);
}

void main() {
  if (4 * invocation_index() >= kCount) return;
  ivec4 a, b;
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const uvec3 at = offsets_at(min(4 * invocation_index() + i, kCount - 1));
    a[i] = load_int8(0, at.x) - kZeroPointOfA;
    b[i] = load_int8(1, at.y) - kZeroPointOfB;
  }
  store(invocation_index(), pack_results(apply(a, b)));
}
