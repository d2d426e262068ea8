// The shader for the power or the magnitude of complex numbers, in float32 or from int16.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/results.glsl"

FROZEN(10) bool kIsFloat = true;
FROZEN(11) bool kTakesRoot = false;

uvec2 result_at(uint index) {
  if (!kIsFloat) {
    const ivec2 x = ivec2(load_int16(0, 2 * index), load_int16(0, 2 * index + 1));
    return uvec2(x.x * x.x + x.y * x.y, 0);
  }
  const vec2 x = vec2(load_float(0, 2 * index), load_float(0, 2 * index + 1));
  return uvec2(floatBitsToUint(kTakesRoot ? sqrt(dot(x, x)) : dot(x, x)), 0);
}
