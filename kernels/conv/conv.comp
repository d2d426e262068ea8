// The shader for dense convolution. It computes a matrix product of `kM` output pixels by `kN`
// output channels. Each invocation computes one tile, whose channels all belong to one group.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/matmul/tile.glsl"
#include "kernels/glsl/window.glsl"

// The numbers of input and output channels in one group, and the distance in elements from one
// group's weights to the next group's.
FROZEN(70) uint kInputs = 1;
FROZEN(71) uint kOutputs = 1;
FROZEN(72) uint kGroupStride = 0;

void main() {
  const uvec3 corner = locate_block(invocation_index(), kRows, 4 * kQuads);
  if (corner.z != 0) return;
  const uint group = kOutputs == kN ? 0 : corner.x / kOutputs;
  EACH_QUAD(q) columns[q] = group * kGroupStride + columns_of_b(quad_at(corner.x + 4 * q) - group * kOutputs);
  clear_tile();
  for (uint tap = 0; tap < kRowsTaps * kColumnsTaps; ++tap) {
    EACH_ROW(i) {
      bvec4 are_on_image;
      const uvec4 under = pixels_under(uvec4(min(corner.y + i, kM - 1)), tap / kColumnsTaps, tap % kColumnsTaps, are_on_image);
      rows[i] = (under.x * (kN / kOutputs) + group) * kInputs;
      is_live[i] = are_on_image.x;
    }
    add_products(tap * kInputs, kInputs);
  }
  store_tile(corner);
}
