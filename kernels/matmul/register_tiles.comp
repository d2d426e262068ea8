// The matmul shader that uses no shared memory. Each invocation computes one tile of C, reading
// directly from A and B. It relies on the cache to share those reads between invocations.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/matmul/tile.glsl"

void main() {
  const uvec3 corner = locate_block(invocation_index(), kRows, 4 * kQuads);
  if (corner.z >= kMatrices) return;
  const uvec3 origins = offsets_at(corner.z);
  EACH_ROW(i) {
    rows[i] = origins.x + row_of_a(corner.y + i);
    is_live[i] = true;
  }
  EACH_QUAD(q) columns[q] = origins.y + columns_of_b(quad_at(corner.x + 4 * q));
  clear_tile();
  add_products(0, kK);
  store_tile(corner);
}
