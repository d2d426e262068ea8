// An invocation reads what its tile needs straight from A and B, and leaves sharing to the cache.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/matmul/tile.glsl"

void main() {
  const uvec3 corner = locate_block(invocation_index(), kRows, 4);
  if (corner.z >= kMatrices) return;
  const uvec2 origins = origins_of(corner.z);
  const uvec4 columns = origins.y + columns_of_b(quad_at(corner.x));
  for (uint k = 0; k < kK; ++k) {
    const Quad b = load_quad_of_b(columns + row_of_b(k));
    [[unroll]] for (uint i = 0; i < kRows; ++i) {
      tile[i] += load_a(origins.x + row_of_a(corner.y + i) + k) * b;
    }
  }
  store_tile(corner);
}
