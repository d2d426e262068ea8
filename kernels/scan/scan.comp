// The shader for cumulative sums and products. Each invocation scans one whole line along the axis.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/lines.glsl"
#include "kernels/glsl/values.glsl"

FROZEN(10) uint kOperation = kSum;
FROZEN(11) bool kIsExclusive = false;
FROZEN(12) bool kIsReversed = false;

void main() {
  if (invocation_index() >= kLines) return;
  Value total = kOperation == kSum ? Value(0) : kIsFloat ? value(1.0) : Value(1, 0);
  for (uint i = 0; i < kCount; ++i) {
    const uint at = place_in(invocation_index(), kIsReversed ? kCount - 1 - i : i);
    const Value next = combine(kOperation, total, load_value(0, at, kType));
    store_value(at, kIsExclusive ? total : next);
    total = next;
  }
}
