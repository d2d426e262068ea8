// Any function of a byte.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"

FROZEN(10) uint kTableAt = 0;  // In the parameter block, in bytes.

uvec2 result_at(uint index) {
  return uvec2(load_narrow(kParams, kTableAt + (load_narrow(0, index, 1) & 0xFF), 1), 0);
}
