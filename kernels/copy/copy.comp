// The general shader for a strided copy, in which each invocation copies one element.
// dense_copy.comp is used instead if the output has no gaps and covers whole 32-bit words.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/values.glsl"
#include "kernels/glsl/walk.glsl"

FROZEN(10) uint kCount = 1;
FROZEN(11) uint kOrigin = 0;

void main() {
  if (invocation_index() >= kCount) return;
  const uvec3 offsets = offsets_at(invocation_index());
  const Value element = load_value(0, kOrigin + offsets.x, kType);
  if (kType % 16 >= 4) {
    store_value(offsets.y, element);
  } else {
    store_narrow(offsets.y, kType % 16, element.x);
  }
}
