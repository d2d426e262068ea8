// The code that the matmul and convolution shaders share. For C = A B, it addresses the elements of
// A and B and turns accumulators into results. Each shader is compiled once for float32, and once
// with INT8 defined.
//
// A quad is four consecutive columns, which are computed together. A run is four consecutive
// elements in memory that a single aligned load can fetch.
#include "kernels/glsl/walk.glsl"

const uint kA = 0, kB = 1, kBias = 2, kMultipliers = 3, kResidual = 5;

FROZEN(10) uint kM = 1;
FROZEN(11) uint kN = 1;
FROZEN(12) uint kK = 1;
FROZEN(13) bool kHasBias = false;
// The packing of B, as in `Layout`: the columns in a panel, the rows in a group, and the number of
// rows after padding.
FROZEN(14) uint kWidth = 1;
FROZEN(15) uint kDepth = 1;
FROZEN(16) uint kPaddedRows = 1;
// The number of matrices in the batch. `offsets_at(i)` gives the offsets of matrix i in A and B.
FROZEN(17) uint kMatrices = 1;
// These flags say where four elements can be accessed as one aligned vector (a run): along a row of
// A, along a row of B, down a column of B, in the bias, and along a row of C.
FROZEN(18) bool kRunsInA = false;
FROZEN(19) bool kRunsAcrossB = false;
FROZEN(20) bool kRunsDownB = false;
FROZEN(21) bool kRunsInBias = false;
FROZEN(22) bool kRunsInC = false;
// Whether each aligned four-element load from B holds two rows of two neighbouring columns.
FROZEN(23) bool kPairsInB = false;

// `row_of_a` and `quad_at` clamp to the last row or column. A tile that overhangs the matrix then
// reads valid duplicates, so the inner loops need no bounds checks.
uint row_of_a(uint row) { return min(row, kM - 1) * kK; }
uvec4 quad_at(uint column) { return min(column + uvec4(0, 1, 2, 3), kN - 1); }

uint row_of_b(uint k) { return (k - k % kDepth) * kWidth + k % kDepth; }
uvec4 columns_of_b(uvec4 n) { return (n - n % kWidth) * kPaddedRows + n % kWidth * kDepth; }

uvec4 load_bias(uvec4 n) {
  if (!kHasBias) return uvec4(0);
  if (kRunsInBias) return load_four(kBias, n.x & ~3);
  return uvec4(load(kBias, n.x), load(kBias, n.y), load(kBias, n.z), load(kBias, n.w));
}

void store_words(uint row_start, uint column, uvec4 words) {
  if (kRunsInC) {
    store_four(row_start + column, words);
    return;
  }
  const bool is_whole = kN % 4 == 0;
  store(row_start + column, words.x);
  if (is_whole || column + 1 < kN) store(row_start + column + 1, words.y);
  if (is_whole || column + 2 < kN) store(row_start + column + 2, words.z);
  if (is_whole || column + 3 < kN) store(row_start + column + 3, words.w);
}

#ifdef INT8

#include "kernels/glsl/requantize.glsl"
#define Scalar int
#define Quad ivec4

FROZEN(50) int kZeroPointOfA = 0;
FROZEN(51) int kZeroPointOfB = 0;
FROZEN(52) bool kGivesSums = false;

int load_a(uint at) { return load_int8(kA, at) - kZeroPointOfA; }
int load_b(uint at) { return load_int8(kB, at) - kZeroPointOfB; }

ivec4 load_run(uint operand, uint at) {
  const ivec4 bytes = ivec4(load(operand, at / 4)) << ivec4(24, 16, 8, 0) >> 24;
  return bytes - (operand == kA ? kZeroPointOfA : kZeroPointOfB);
}

uint finish(ivec4 sums, uvec4 columns) {
  return requantize(sums + ivec4(load_bias(columns)), columns, kMultipliers);
}

// Stores four columns of one row of C. Unless `kGivesSums` asks for raw int32 accumulators, the
// four int8 results fill one word, so every row of C must start on a word boundary.
void store_quad(uint row_start, uint column, ivec4 sums) {
  if (kGivesSums) {
    store_words(row_start, column, uvec4(sums) + load_bias(quad_at(column)));
  } else {
    store((row_start + column) / 4, finish(sums, quad_at(column)));
  }
}

#else

#define Scalar float
#define Quad vec4

FROZEN(50) float kMin = 0;
FROZEN(51) float kMax = 0;
FROZEN(52) bool kHasResidual = false;

float load_a(uint at) { return uintBitsToFloat(load(kA, at)); }
float load_b(uint at) { return uintBitsToFloat(load(kB, at)); }
vec4 load_run(uint operand, uint at) { return uintBitsToFloat(load_four(operand, at)); }

// Adds the bias, clamps to the activation's range, and returns the results' bits. NaN is kept, and
// is detected from its bits because a driver may assume that no float is NaN.
uvec4 finish(vec4 sums, uvec4 columns) {
  if (kHasBias) sums += uintBitsToFloat(load_bias(columns));
  const uvec4 bits = floatBitsToUint(sums);
  const bvec4 is_nan = greaterThan(bits & 0x7FFFFFFF, uvec4(0x7F800000));
  return mix(floatBitsToUint(min(max(sums, kMin), kMax)), bits, is_nan);
}

void store_quad(uint row_start, uint column, vec4 sums) {
  if (kHasResidual) {
    const uvec4 at = row_start + quad_at(column);
    [[unroll]] for (uint i = 0; i < 4; ++i) sums[i] += load_float(kResidual, at[i]);
  }
  store_words(row_start, column, finish(sums, quad_at(column)));
}

#endif

Quad load_quad_of_a(uvec4 at) {
  return Quad(load_a(at.x), load_a(at.y), load_a(at.z), load_a(at.w));
}

Quad load_quad_of_b(uvec4 at) {
  if (kRunsAcrossB) return load_run(kB, at.x & ~3);
  return Quad(load_b(at.x), load_b(at.y), load_b(at.z), load_b(at.w));
}
