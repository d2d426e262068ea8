// The shader for an int8 matmul whose output rows do not start on word boundaries, so that two
// rectangular tiles would have to write the same word. Instead, each invocation writes one word of
// C, whose four elements may belong to different rows or matrices.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/matmul/product.glsl"

void main() {
  const uint elements = kMatrices * kM * kN;
  const uint word = invocation_index();
  if (4 * word >= elements) return;
  const uvec4 at = min(4 * word + uvec4(0, 1, 2, 3), elements - 1);
  uvec4 rows = at / kN % kM * kK;
  uvec4 columns = columns_of_b(at % kN);
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const uvec2 origins = offsets_at(at[i] / (kM * kN)).xy;
    rows[i] += origins.x;
    columns[i] += origins.y;
  }
  ivec4 sums = ivec4(0);
  for (uint k = 0; k < kK; ++k) {
    sums += load_quad_of_a(rows + k) * load_quad_of_b(columns + row_of_b(k));
  }
  store(word, finish(sums, at % kN));
}
