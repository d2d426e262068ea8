// The shader that maps each input byte through a 256-entry look-up table.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"

FROZEN(10) uint kTableAt = 0;  // The table's offset in the parameter block, in bytes.

uvec2 result_at(uint index) {
  return uvec2(load_narrow(kParams, kTableAt + (load_narrow(0, index, 1) & 0xFF), 1), 0);
}
