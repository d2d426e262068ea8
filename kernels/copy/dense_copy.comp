// A copy whose output has no gaps.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/common/results.glsl"
#include "kernels/common/values.glsl"
#include "kernels/common/walk.glsl"

FROZEN(11) uint kOrigin = 0;

uvec2 result_at(uint index) { return load_value(0, kOrigin + offsets_at(index).x, kType); }
