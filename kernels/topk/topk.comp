// The top-k shader. Each invocation takes one element, and counts the elements of its line that
// sort before it. That count is the element's place in the result. Ties are broken by position, so
// no two elements get the same count and each place has exactly one writer.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/lines.glsl"
#include "kernels/glsl/values.glsl"

FROZEN(10) uint kK = 1;
FROZEN(11) bool kTakesLargest = true;

Value rank_at(uint at) {
  const Value x = load_value(0, at, kType);
  return kIsFloat ? widen(is_nan(real(x)) ? int(kNanBits) : key_of(real(x))) : x;
}

void main() {
  const uint line = invocation_index() / kCount, own = invocation_index() % kCount;
  if (line >= kLines) return;
  const Value rank = rank_at(invocation_index());
  uint place = 0;
  for (uint i = 0; i < kCount && place < kK; ++i) {
    const Value other = rank_at(place_in(line, i));
    place += uint(other != rank ? is_less(rank, other) == kTakesLargest : i < own);
  }
  if (place >= kK) return;
  store(2 * (line * kK + place), own);
  store(2 * (line * kK + place) + 1, 0);
}
