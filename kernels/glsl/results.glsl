// Provides `main` for a shader that computes each element of a dense output independently, in
// `result_at`. Each invocation writes one 32-bit word of the output, or two for an 8-byte element.
#ifndef INGOT_RESULTS_GLSL
#define INGOT_RESULTS_GLSL
#include "kernels/glsl/operands.glsl"

FROZEN(6) uint kResults = 1;
FROZEN(7) uint kResultBytes = 4;

// Returns output element `index`, and must be defined by the including shader. Any bits beyond the
// element's size are ignored.
uvec2 result_at(uint index);

void main() {
  const uint per_word = kResultBytes < 4 ? 4 / kResultBytes : 1;
  const uint first = invocation_index() * per_word;
  if (first >= kResults) return;
  if (kResultBytes >= 4) {
    const uvec2 result = result_at(first);
    store(first * (kResultBytes / 4), result.x);
    if (kResultBytes == 8) store(2 * first + 1, result.y);
    return;
  }
  uint word = 0;
  [[unroll]] for (uint i = 0; i < per_word; ++i) {
    const uint bits = result_at(min(first + i, kResults - 1)).x;
    word = bitfieldInsert(word, bits, int(8 * kResultBytes * i), int(8 * kResultBytes));
  }
  store(invocation_index(), word);
}

#endif
