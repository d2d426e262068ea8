// An invocation reads what its tile needs straight from A and B, and leaves sharing to the cache.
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
