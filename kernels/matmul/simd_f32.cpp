// The float32 matrix micro-kernels, which are compiled once for each SIMD instruction set.
#include "kernels/matmul/loops.h"
#include "kernels/simd/begin.h"
// The headers below come after begin.h so that they are compiled for this instruction set.
#include "kernels/math/float_math.h"
#include "kernels/matmul/strips.h"

namespace ingot::kernels::matmul::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// These constants size the register tile, so that its accumulators, one row of B and the inputs use
// nearly all the vector registers. In rows x columns, the tile is 8 x 48 with AVX-512, 6 x 16 with
// AVX2, 5 x 16 on AArch64, and 4 x 8 with SSE and on ARMv7.
constexpr bool kMultipliesByLane = kLanes == 4 && kRegisters == 32;
constexpr std::uint32_t kFloatTileVectors = kLanes == 16 ? 3 : kRegisters / 8;
constexpr std::uint32_t kFloatTileRows = kLanes == 16        ? 8
                                         : kLanes == 8       ? 6
                                         : kMultipliesByLane ? 5
                                                             : 4;
constexpr std::uint32_t kFloatWidth = sizeof(void*) == 8 ? 16 : 8;
// The tile width, in vectors, for a product with a single row. That row needs this number of
// independent accumulators to hide the latency of a multiply-add.
constexpr std::uint32_t kRowVectors = 8;

// How a register tile reads the panels of B.
enum class Panels : std::uint8_t {
  kPacked,  // The panels are kFloatWidth columns wide, and a tile may span several.
  kAny,     // The panels have any width, and the tile is contained in one.
  kRagged,  // Like kAny, but the last vector is loaded only up to the block's last column.
};

// A group of columns that is one register tile wide, and the progress through its rows. The rows
// are computed in strips, each as tall as one register tile.
struct FloatGroup {
  const float* b;
  std::uint32_t column;
  RowCursor<float> a;
  std::size_t row = 0;
  // The index, within the next group of columns, of the panel of B that the next strip prefetches.
  std::uint32_t panel_ahead = 0;
};

template <std::uint32_t kRows, std::uint32_t kVectors, Panels kPanels>
class Tile {
 public:
  Tile(const FloatBlock& block, const FloatGroup& group)
      : block_(block),
        at_(group.row * block.c_stride + group.column),
        last_lanes_(block.columns - group.column - (kVectors - 1) * kLanes) {
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const F32 bias =
          block.bias != nullptr ? load(block.bias + group.column + v * kLanes, lanes(v)) : 0.0F;
      INGOT_UNROLL
      for (std::uint32_t r = 0; r < kRows; ++r) sums_[r][v] = bias;
    }
    if (block.addend != nullptr)
      for_each_sum(block.addend, [](F32& sum, const float* p, std::uint32_t count) {
        sum = sum + load(p, count);
      });
  }

  // Accumulates `depth` products for each row in `a`, starting at the row's element `k`. Advances
  // `b` past the weights that were used, and advances the prefetch address `ahead`.
  void add(const std::array<const float*, kRows>& a, std::size_t k, std::size_t depth,
           const float*& b, const float*& ahead) {
    const std::size_t end = k + depth;
    if constexpr (kMultipliesByLane) {
      for (const std::size_t whole = end - depth % kLanes; k != whole; k += kLanes) {
        F32 inputs[kRows];
        INGOT_UNROLL
        for (std::uint32_t r = 0; r < kRows; ++r) inputs[r] = load(a[r] + k);
        unrolled<kLanes>(
            [&](auto lane) { add_row(b, [&](std::uint32_t r) { return inputs[r].v[lane()]; }); });
      }
    }
#pragma GCC unroll 2
    for (; k != end; ++k) {
      if constexpr (kLanes >= 8 && kPanels == Panels::kPacked && kVectors <= kFloatTileVectors) {
        __builtin_prefetch(std::exchange(ahead, ahead + kFloatWidth), 0, 2);
      }
      add_row(b, [&](std::uint32_t r) { return a[r][k]; });
    }
  }

  void finish() {
    const F32 min = block_.min;
    const F32 max = block_.max;
    if (block_.min != -kInfinity || block_.max != kInfinity)
      for_each_sum(block_.c, [&](F32& sum, float* /*p*/, std::uint32_t /*count*/) {
        sum = at_most(at_least(sum, min), max);
      });
    for_each_sum(block_.c, [](F32& sum, float* p, std::uint32_t count) { store(p, sum, count); });
  }

 private:
  std::uint32_t lanes(std::uint32_t v) const { return v + 1 < kVectors ? kLanes : last_lanes_; }

  template <typename Float, typename Visit>
  void for_each_sum(Float* matrix, Visit visit) {
    const std::size_t stride = block_.c_stride;
    matrix += at_;
    INGOT_UNROLL
    for (std::uint32_t r = 0; r < kRows; ++r, matrix += stride) {
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v)
        visit(sums_[r][v], matrix + v * kLanes, lanes(v));
    }
  }

  template <typename Input>
  void add_row(const float*& b, Input input) {
    F32 weights[kVectors];
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const std::uint32_t n = v * kLanes;
      weights[v] = kPanels == Panels::kPacked
                       ? load(b + n / kFloatWidth * block_.b_panel_stride + n % kFloatWidth)
                       : load(b + n, kPanels == Panels::kRagged ? last_lanes_ : kLanes);
    }
    b += kPanels == Panels::kPacked ? kFloatWidth : block_.b_width;
    INGOT_UNROLL
    for (std::uint32_t r = 0; r < kRows; ++r) {
      const F32 x = input(r);
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kVectors; ++v)
        sums_[r][v] = multiply_add(x, weights[v], sums_[r][v]);
    }
  }

  const FloatBlock& block_;
  std::size_t at_;
  std::uint32_t last_lanes_;
  F32 sums_[kRows][kVectors];
};

template <std::uint32_t kRows, std::uint32_t kVectors, Panels kPanels>
[[gnu::noinline, gnu::flatten]] void tiles_f32(const FloatBlock& block, FloatGroup& group,
                                               std::uint32_t strips) {
  constexpr std::uint32_t kPanelCount = (kVectors * kLanes + kFloatWidth - 1) / kFloatWidth;
  for (; strips > 0; --strips, group.row += kRows) {
    std::array<const float*, kRows> a = group.a.take<kRows>();
    const float* b = group.b;
    const std::size_t distance = (kPanelCount + group.panel_ahead) * block.b_panel_stride;
    const float* ahead = static_cast<std::ptrdiff_t>(distance) < block.b_end - b ? b + distance : b;
    group.panel_ahead = std::min(group.panel_ahead + 1, kPanelCount - 1);
    Tile<kRows, kVectors, kPanels> tile(block, group);
    std::uint32_t left = block.a.segments;
    for (std::size_t k = 0; tile.add(a, k, block.a.depth, b, ahead), --left != 0;)
      k += block.a.segment_stride / sizeof(float);
    tile.finish();
  }
}

template <std::uint32_t kMostRows, std::uint32_t kVectors, Panels kPanels>
std::uint32_t multiply_group(const FloatBlock& block, FloatGroup& group) {
  for_even_strips<kMostRows>(block.a.count, [&]<std::uint32_t kRows>(std::uint32_t strips) {
    tiles_f32<kRows, kVectors, kPanels>(block, group, strips);
  });
  return kVectors;
}

// Computes the next group of columns from panels of kFloatWidth columns. `left` vectors of columns
// remain, and the result is the number of them that were computed.
std::uint32_t multiply_packed(const FloatBlock& block, FloatGroup& group, std::uint32_t left) {
  if (block.a.count == 1 && left >= kRowVectors)
    return multiply_group<1, kRowVectors, Panels::kPacked>(block, group);
  const std::uint32_t vectors = next_vectors(left, kFloatTileVectors);
  with_constant<kFloatTileVectors>(vectors, [&]<std::uint32_t kVectors>() {
    multiply_group<kFloatTileRows, kVectors, Panels::kPacked>(block, group);
  });
  return vectors;
}

// Computes the next one or two vectors of columns from a panel of any width, and returns how many.
// `left` vectors of columns remain in the block, and `readable` whole vectors in the panel.
std::uint32_t multiply_any(const FloatBlock& block, FloatGroup& group, std::uint32_t left,
                           std::uint32_t readable) {
  if (std::min(left, readable) >= 2) return multiply_group<4, 2, Panels::kAny>(block, group);
  return multiply_group<4, 1, Panels::kRagged>(block, group);
}

void multiply(const FloatBlock& block) {
  const float* panel = block.b;
  std::uint32_t in_panel = block.b_column;
  for (std::uint32_t column = 0; column < block.columns;) {
    FloatGroup group{panel + in_panel, column, RowCursor<float>(block.a)};
    const std::uint32_t left = (block.columns - column + kLanes - 1) / kLanes;
    const std::uint32_t taken =
        kLanes * (block.b_width == kFloatWidth
                      ? multiply_packed(block, group, left)
                      : multiply_any(block, group, left, (block.b_width - in_panel) / kLanes));
    column += taken;
    for (in_panel += taken; in_panel >= block.b_width && column < block.columns;
         in_panel -= block.b_width)
      panel += block.b_panel_stride;
  }
}

template <std::uint32_t kCount>
void dot_f32(const float* x, const float* vectors, std::uint32_t depth, float* results) {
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
  for (std::size_t i = 0; i < kCount; ++i) results[i] = sum_of_lanes(sums[i]);
}

void dot(const float* x, const float* vectors, std::uint32_t count, std::uint32_t depth,
         float* results) {
  std::size_t i = 0;
  for (; i + kRowVectors <= count; i += kRowVectors) {
    dot_f32<kRowVectors>(x, vectors + i * depth, depth, results + i);
  }
  for (; i < count; ++i) dot_f32<1>(x, vectors + i * depth, depth, results + i);
}

}  // namespace

constinit const FloatLoops kFloatLoops{kFloatWidth, multiply, dot};

}  // namespace ingot::kernels::matmul::INGOT_ISA

INGOT_SIMD_END
