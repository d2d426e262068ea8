// The shader for functions of two int16 inputs.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/walk.glsl"
#include "kernels/int16/rounding.glsl"

const uint kAdd = 0, kSub = 1, kMul = 2, kPrelu = 3, kSquaredDifference = 4;
FROZEN(20) uint kFunction = kAdd;
FROZEN(21) int kZeroPointOfA = 0;
FROZEN(22) int kZeroPointOfB = 0;
// The offsets of the factors in the parameter block, in words.
FROZEN(23) uint kMultipliersAt = 0;
FROZEN(24) uint kShiftsAt = 0;

int multiplier(uint i) { return int(load(kParams, kMultipliersAt + i)); }
int shift(uint i) { return int(load(kParams, kShiftsAt + i)); }
uvec2 times(uint i, uvec2 x) { return scale(x, multiplier(i), shift(i)); }
uvec2 join(uvec2 a, uvec2 b) { return add64(a, kFunction == kAdd ? b : negate64(b)); }

uvec2 result_at(uint index) {
  const uvec3 at = offsets_at(index);
  const uvec2 a = widen(load_int16(0, at.x) - kZeroPointOfA), b = widen(load_int16(1, at.y) - kZeroPointOfB);
  if (kFunction == kSquaredDifference) {
    const uvec2 difference = join(times(0, a), times(1, b));
    return limited(times(2, multiply64(difference, difference)));
  }
  if (kFunction > kSub) return limited(kFunction == kPrelu && !is_negative(a) ? times(0, a) : times(2, multiply64(a, b)));
  if (kRounding == kTwice) return limited(times(2, join(times(0, a << 15), times(1, b << 15))));
  return limited(scale(join(multiply64(a, widen(multiplier(0))), multiply64(b, widen(multiplier(1)))), 1, shift(2)));
}
