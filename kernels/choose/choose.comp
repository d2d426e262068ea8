// The shader that copies one of two tensors.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"

uvec2 result_at(uint index) {
  return uvec2((load_narrow(0, 0, 1) & 255) != 0 ? load_narrow(1, index, 1) : load_narrow(2, index, 1), 0);
}
