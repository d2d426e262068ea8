#include "kernels/matmul/loops.h"
#include "kernels/simd/begin.h"

namespace ingot::kernels::matmul::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// The register tile: its sums, a row of B and an element of A take nearly all the registers. That
// is 6 x 16 with AVX2 and on AArch64, and 4 x 8 with SSE and on ARMv7.
constexpr std::uint32_t kTileVectors = kRegisters / 8;
constexpr std::uint32_t kTileRows = kTileVectors * kLanes == 16 ? 6 : 4;
// A single row needs this many sums in flight to hide the latency of one multiply-add.
constexpr std::uint32_t kRowVectors = 8;

// Steps through B's columns a vector at a time.
class Columns {
 public:
  explicit Columns(const FloatBlock& block)
      : block_(block), panel_(block.b), in_panel_(block.b_column) {}

  std::uint32_t done() const { return done_; }
  std::uint32_t left() const { return done_ < block_.columns ? block_.columns - done_ : 0; }
  // Whether the next `vectors` all hold a column, and can be read whole.
  bool has(std::uint32_t vectors) const {
    return left() > (vectors - 1) * kLanes &&
           (block_.b_width % kLanes == 0 || in_panel_ + vectors * kLanes <= block_.b_width);
  }
  const float* next() {
    if (in_panel_ == block_.b_width) {
      panel_ += block_.b_panel_stride;
      in_panel_ = 0;
    }
    done_ += kLanes;
    return panel_ + std::exchange(in_panel_, in_panel_ + kLanes);
  }

 private:
  const FloatBlock& block_;
  const float* panel_;
  std::uint32_t in_panel_;
  std::uint32_t done_ = 0;
};

template <std::uint32_t kRows, std::uint32_t kVectors, bool kReadsWholeVectors = true>
[[gnu::noinline]] void tile_f32(const FloatBlock& block, std::size_t row, Columns& columns) {
  const std::uint32_t column = columns.done();
  const std::uint32_t count = columns.left();
  std::array<const float*, kVectors> b;
  for (const float*& vector : b) vector = columns.next();
  const float* a = block.a + row * block.a_stride;

  F32 sums[kRows][kVectors];
  INGOT_UNROLL
  for (std::uint32_t i = 0; i < kRows * kVectors; ++i) sums[i / kVectors][i % kVectors] = 0.0F;
  const std::size_t a_stride = block.a_stride;
  const std::size_t b_stride = block.b_width;
  const std::size_t depth = block.depth;
#pragma GCC unroll 2
  for (std::size_t k = 0; k < depth; ++k) {
    F32 weights[kVectors];
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      weights[v] =
          kReadsWholeVectors ? load(b[v] + k * b_stride) : load(b[v] + k * b_stride, count);
    }
    INGOT_UNROLL
    for (std::uint32_t r = 0; r < kRows; ++r) {
      const F32 input = a[r * a_stride + k];
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v)
        sums[r][v] = multiply_add(input, weights[v], sums[r][v]);
    }
  }

  const F32 min = block.min;
  const F32 max = block.max;
  const float* addend =
      block.addend != nullptr ? block.addend + row * block.addend_stride + column : nullptr;
  const std::size_t addend_stride = block.addend_stride;
  float* c = block.c + row * block.c_stride + column;
  const std::size_t c_stride = block.c_stride;
  INGOT_UNROLL
  for (std::size_t r = 0; r < kRows; ++r) {
    INGOT_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::uint32_t lanes = v + 1 < kVectors ? kLanes : count - (kVectors - 1) * kLanes;
      F32 sum = sums[r][v];
      if (addend != nullptr) sum = sum + load(addend + r * addend_stride + v * kLanes, lanes);
      store(c + r * c_stride + v * kLanes, at_most(at_least(sum, min), max), lanes);
    }
  }
}

template <std::uint32_t kRows>
void multiply_strip(const FloatBlock& block, std::size_t row) {
  Columns columns(block);
  if constexpr (kRows <= 2) {
    while (columns.has(kRowVectors / kRows))
      tile_f32<kRows, kRowVectors / kRows>(block, row, columns);
  }
  while (columns.has(kTileVectors)) tile_f32<kRows, kTileVectors>(block, row, columns);
  while (columns.has(1)) tile_f32<kRows, 1>(block, row, columns);
  if (columns.left() != 0) tile_f32<kRows, 1, false>(block, row, columns);
}

void multiply(const FloatBlock& block) {
  for (std::uint32_t row = 0; row < block.rows; row += kTileRows) {
    with_constant<kTileRows>(block.rows - row,
                             [&]<std::uint32_t kRows>() { multiply_strip<kRows>(block, row); });
  }
}

template <std::uint32_t kCount>
void dot_f32(const float* x, const float* vectors, std::uint32_t depth, float* results,
             std::size_t result_stride) {
  F32 sums[kCount];
  std::fill_n(sums, kCount, F32(0.0F));
  const auto add = [&](std::uint32_t k, std::uint32_t lanes) {
    const F32 input = load(x + k, lanes);
    INGOT_UNROLL
    for (std::size_t i = 0; i < kCount; ++i)
      sums[i] = multiply_add(input, load(vectors + i * depth + k, lanes), sums[i]);
  };
  std::uint32_t k = 0;
  for (; k + kLanes <= depth; k += kLanes) add(k, kLanes);
  if (k < depth) add(k, depth - k);
  INGOT_UNROLL
  for (std::size_t i = 0; i < kCount; ++i) results[i * result_stride] = sum_of_lanes(sums[i]);
}

void dot(const float* x, const float* vectors, std::uint32_t count, std::uint32_t depth,
         float* results, std::size_t result_stride) {
  std::size_t i = 0;
  for (; i + kRowVectors <= count; i += kRowVectors) {
    dot_f32<kRowVectors>(x, vectors + i * depth, depth, results + i * result_stride, result_stride);
  }
  for (; i < count; ++i)
    dot_f32<1>(x, vectors + i * depth, depth, results + i * result_stride, result_stride);
}

}  // namespace

constinit const FloatLoops kFloatLoops{kLanes, kTileRows, multiply, dot};

}  // namespace ingot::kernels::matmul::INGOT_ISA

INGOT_SIMD_END
