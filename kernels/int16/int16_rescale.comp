// The shader that converts between int16 and other scales or types.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/values.glsl"
#include "kernels/int16/rounding.glsl"

FROZEN(20) int kInputZeroPoint = 0;
FROZEN(21) int kMultiplier = 0;
FROZEN(22) int kShift = 0;
FROZEN(23) int kNegativeMultiplier = 0;
FROZEN(24) int kNegativeShift = 0;

uvec2 result_at(uint index) {
  const uvec2 x = add64(load_value(0, index, kType), negate64(widen(kInputZeroPoint)));
  return limited(is_negative(x) ? scale(x, kNegativeMultiplier, kNegativeShift) : scale(x, kMultiplier, kShift));
}
