// The shader for a strided copy whose output has no gaps and covers whole 32-bit words.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"
#include "kernels/glsl/values.glsl"
#include "kernels/glsl/walk.glsl"

FROZEN(11) uint kOrigin = 0;

uvec2 result_at(uint index) { return load_value(0, kOrigin + offsets_at(index).x, kType); }
