// The shader for bilinear resizing. It rounds at the same points and in the same order as
// kernels/resize/rules.h, so that its results match the CPU's.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"

const uint kFloats = 0, kInt8 = 1, kFixed = 2;
FROZEN(10) uint kRule = kFloats;
FROZEN(11) uint kHeight = 1;
FROZEN(12) uint kWidth = 1;
FROZEN(13) uint kChannels = 1;
// The lengths of the `rows` and `columns` tables of resize.fbs, and then their offsets in the
// parameter block, in words.
FROZEN(14) uint kRows = 1;
FROZEN(15) uint kColumns = 1;
FROZEN(16) uint kRowsAt = 0;
FROZEN(17) uint kColumnsAt = 0;
FROZEN(18) int kInputZeroPoint = 0;
FROZEN(19) int kOutputZeroPoint = 0;
FROZEN(20) float kScale = 1;
FROZEN(21) bool kRoundsHalfUp = false;

uvec3 load_blend(uint at) { return uvec3(load(kParams, at), load(kParams, at + 1), load(kParams, at + 2)); }

// Interpolates between four `corners`, in the order top left, top right, bottom left, bottom right.
float blend(vec4 corners, float down, float right) {
  precise const float up = 1 - down, left = 1 - right;
  precise const float result = corners.x * up * left + corners.z * down * left +
                               corners.y * up * right + corners.w * down * right;
  return result;
}

uvec2 result_at(uint index) {
  const uint pixel = index / kChannels;
  const uvec3 row = load_blend(kRowsAt + pixel / kColumns % kRows * 3);
  const uvec3 column = load_blend(kColumnsAt + pixel % kColumns * 3);
  const uvec4 at = ((pixel / (kRows * kColumns) * kHeight + row.xxyy) * kWidth + column.xyxy) * kChannels +
                   index % kChannels;
  const float down = uintBitsToFloat(row.z), right = uintBitsToFloat(column.z);
  if (kRule == kFloats) {
    const vec4 corners = vec4(load_float(0, at.x), load_float(0, at.y), load_float(0, at.z), load_float(0, at.w));
    return uvec2(floatBitsToUint(blend(corners, down, right)), 0);
  }
  const ivec4 corners = ivec4(load_int8(0, at.x), load_int8(0, at.y), load_int8(0, at.z), load_int8(0, at.w));
  int result;
  if (kRule == kFixed) {
    const ivec2 sides = (corners.xz << 10) + (corners.yw - corners.xz) * int(right * 1024);
    const int total = (sides.x << 10) + (sides.y - sides.x) * int(down * 1024);
    result = total + (total >> 31) + (1 << 19) >> 20;
  } else {
    precise const float real = clamp(blend(vec4(corners - kInputZeroPoint), down, right) * kScale, -512, 512);
    precise const float raised = real + 0.5;
    result = int(kRoundsHalfUp ? floor(raised) : roundEven(real)) + kOutputZeroPoint;
  }
  return uvec2(clamp(result, -128, 127), 0);
}
