// The matmul shader that uses shared memory. A workgroup computes a block of `kTilesDown` x
// `kTilesAcross` tiles of C, and moves along K in slabs of `kSlab` elements. For each slab, the
// invocations together copy the block's part of A and B to shared memory, and then each invocation
// accumulates its own tile.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/matmul/tile.glsl"

FROZEN(70) uint kTilesDown = 8;
FROZEN(71) uint kSlab = 8;
const uint kTilesAcross = kGroupSize / kTilesDown;
const uint kBlockRows = kTilesDown * kRows;

shared Scalar slab_of_a[kBlockRows * kSlab];
shared Quad slab_of_b[kSlab * kTilesAcross * kQuads];

void main() {
  const uvec3 block = locate_block(group_index(), kBlockRows, 4 * kQuads * kTilesAcross);
  if (block.z >= kMatrices) return;
  const uint x = gl_LocalInvocationIndex % kTilesAcross;
  const uint y = gl_LocalInvocationIndex / kTilesAcross;
  const uvec3 corner = block + uvec3(4 * kQuads * x, kRows * y, 0);
  const uvec3 origins = offsets_at(block.z);
  EACH_QUAD(q) columns[q] = origins.y + columns_of_b(quad_at(corner.x + 4 * q));
  clear_tile();

  for (uint first = 0; first < kK; first += kSlab) {
    const uint depth = min(kSlab, kK - first);
    for (uint i = gl_LocalInvocationIndex; i < kBlockRows * kSlab; i += kGroupSize) {
      const uint k = first + min(i % kSlab, depth - 1);
      slab_of_a[i] = load_a(origins.x + row_of_a(block.y + i / kSlab) + k);
    }
    for (uint k = y; k < depth; k += kTilesDown) {
      EACH_QUAD(q) slab_of_b[(k * kQuads + q) * kTilesAcross + x] = load_quad_of_b(columns[q] + row_of_b(first + k));
    }
    barrier();
    for (uint k = 0; k < depth; ++k) {
      EACH_QUAD(q) {
        const Quad b = slab_of_b[(k * kQuads + q) * kTilesAcross + x];
        EACH_ROW(i) tile[i * kMaxQuads + q] += slab_of_a[(kRows * y + i) * kSlab + k] * b;
      }
    }
    barrier();
  }
  if (corner.x < kN && corner.y < kM) store_tile(corner);
}
