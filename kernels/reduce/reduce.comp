// The shader for the reductions of reduce.fbs. It combines elements in the same chunked order as
// chunks.h does on the CPU.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/lines.glsl"
#include "kernels/glsl/results.glsl"
#include "kernels/glsl/values.glsl"

FROZEN(10) uint kOperation = kSum;
FROZEN(11) uint kChunk = 1;
// `kFinds` is set for argmin and argmax. `kTakesLast` then picks the last of equal elements.
FROZEN(12) bool kFinds = false;
FROZEN(13) bool kTakesLast = false;

bool beats(Value a, Value b) {
  if (kIsFloat && is_nan(real(a))) return !is_nan(real(b));
  return kOperation == kMax ? precedes(b, a) : precedes(a, b);
}

uvec2 result_at(uint line) {
  Value part = load_value(0, place_in(line, 0), kType);
  Value whole = part;
  uint best = 0;
  for (uint i = 1; i < kCount; ++i) {
    const Value x = load_value(0, place_in(line, i), kType);
    if (kFinds) {
      if (kTakesLast ? beats(part, x) : !beats(x, part)) continue;
      part = x;
      best = i;
    } else if (i % kChunk == 0) {
      whole = i == kChunk ? part : combine(kOperation, whole, part);
      part = x;
    } else {
      part = combine(kOperation, part, x);
    }
  }
  if (kFinds) return uvec2(best, 0);
  whole = kCount <= kChunk ? part : combine(kOperation, whole, part);
  return kOperation == kMean ? value(divide_exactly(real(whole), float(kCount))) : whole;
}
