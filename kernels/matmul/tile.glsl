// An invocation's tile of C: kRows rows of one quad, summed in registers.
#include "kernels/matmul/product.glsl"

FROZEN(60) uint kRows = 4;

Quad tile[4] = {Quad(0), Quad(0), Quad(0), Quad(0)};

uint divide_up(uint value, uint divisor) { return (value + divisor - 1) / divisor; }

// The matrix (z), first row (y) and first column (x) of a block of C, counting along rows.
uvec3 locate_block(uint index, uint rows, uint columns) {
  const uint across = divide_up(kN, columns);
  const uint down = divide_up(kM, rows);
  return uvec3(index % across * columns, index / across % down * rows, index / across / down);
}

void store_tile(uvec3 corner) {
  [[unroll]] for (uint i = 0; i < kRows; ++i) {
    if (corner.y + i < kM) store_quad((corner.z * kM + corner.y + i) * kN, corner.x, tile[i]);
  }
}
