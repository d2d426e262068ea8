// Accumulates one invocation's tile of C in registers. A tile has `kRows` rows and `kQuads` quads,
// where a quad is four consecutive columns.
#include "kernels/matmul/product.glsl"

FROZEN(60) uint kRows = 4;
FROZEN(61) uint kQuads = 1;
// The value that replaces the elements of A in a row whose `is_live` is false. A convolution marks
// a row in this way while the current tap is in the padding.
FROZEN(62) int kPadding = 0;
const uint kMaxRows = 8, kMaxQuads = 4;

#define EACH_ROW(i) [[unroll]] for (uint i = 0; i < kRows; ++i)
#define EACH_QUAD(q) [[unroll]] for (uint q = 0; q < kQuads; ++q)

Quad tile[kMaxRows * kMaxQuads];
// `rows` and `columns` hold the offsets at which the tile's rows start in A and its columns in B.
uint rows[kMaxRows];
bool is_live[kMaxRows];
uvec4 columns[kMaxQuads];

uint divide_up(uint value, uint divisor) { return (value + divisor - 1) / divisor; }

// Divides C into blocks of `height` x `width`, numbered in row-major order. Returns the first
// column (x), the first row (y) and the matrix (z) of block `index`.
uvec3 locate_block(uint index, uint height, uint width) {
  const uint across = divide_up(kN, width);
  const uint down = divide_up(kM, height);
  return uvec3(index % across * width, index / across % down * height, index / across / down);
}

void clear_tile() {
  EACH_ROW(i) EACH_QUAD(q) tile[i * kMaxQuads + q] = Quad(0);
}

// Loads a 4 x 4 square of B: rows `k` to `k + 3` of the four columns whose offsets are `at`.
void load_square(uvec4 at, uint k, out Quad square[4]) {
  if (kRunsDownB) {
    at += row_of_b(k);
    const Quad x = load_run(kB, at.x), y = load_run(kB, at.y), z = load_run(kB, at.z), w = load_run(kB, at.w);
    [[unroll]] for (uint j = 0; j < 4; ++j) square[j] = Quad(x[j], y[j], z[j], w[j]);
  } else if (kPairsInB) {
    [[unroll]] for (uint j = 0; j < 4; j += 2) {
      const uint first = at.x - at.x % 8 + row_of_b(k + j);
      const Quad left = load_run(kB, first), right = load_run(kB, first + 4);
      square[j] = Quad(left.xz, right.xz);
      square[j + 1] = Quad(left.yw, right.yw);
    }
  } else {
    [[unroll]] for (uint j = 0; j < 4; ++j) square[j] = load_quad_of_b(at + row_of_b(k + j));
  }
}

// Multiplies `depth` elements of each of the tile's rows of A by the `depth` rows of B that start
// at row `first`, and adds the products to the tile.
void add_products(uint first, uint depth) {
  if (kRunsInA) {
    for (uint k = 0; k < depth; k += 4) {
      Quad a[kMaxRows];
      EACH_ROW(i) a[i] = mix(Quad(kPadding), load_run(kA, rows[i] + k), bvec4(is_live[i]));
      EACH_QUAD(q) {
        Quad b[4];
        load_square(columns[q], first + k, b);
        EACH_ROW(i) {
          const uint at = i * kMaxQuads + q;
          tile[at] = tile[at] + a[i].x * b[0] + a[i].y * b[1] + a[i].z * b[2] + a[i].w * b[3];
        }
      }
    }
    return;
  }
  for (uint k = 0; k < depth; ++k) {
    Scalar a[kMaxRows];
    EACH_ROW(i) a[i] = mix(Scalar(kPadding), load_a(rows[i] + k), is_live[i]);
    EACH_QUAD(q) {
      const Quad b = load_quad_of_b(columns[q] + row_of_b(first + k));
      EACH_ROW(i) tile[i * kMaxQuads + q] += a[i] * b;
    }
  }
}

void store_tile(uvec3 corner) {
  declare_both_views_written();
  EACH_ROW(i) EACH_QUAD(q) {
    const bool is_inside = (kM % kRows == 0 || corner.y + i < kM) &&
                           (kN % (4 * kQuads) == 0 || corner.x + 4 * q < kN);
    if (is_inside) store_quad((corner.z * kM + corner.y + i) * kN, corner.x + 4 * q, tile[i * kMaxQuads + q]);
  }
}
