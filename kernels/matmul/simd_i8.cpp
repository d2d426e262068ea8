#include "kernels/matmul/loops.h"
#include "kernels/simd/begin.h"
#include "kernels/simd/requantize.h"

namespace ingot::kernels::matmul::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// The registers of sums for one row of a panel, and the weights that each consumes at a step.
constexpr std::uint32_t kParts = kInt8Width * Dot::kLanesPerColumn / kLanes;
constexpr std::size_t kPartBytes = kInt8Width * kInt8Depth / kParts;

void stage(const std::int8_t* inputs, std::uint32_t count, std::byte* staged) {
  std::copy_n(inputs, count, reinterpret_cast<Dot::Input*>(staged));
}

void stage_copies(std::int8_t input, std::uint32_t count, std::byte* staged) {
  std::fill_n(reinterpret_cast<Dot::Input*>(staged), count, input);
}

// `row_terms` is what B's zero point adds to each row.
template <std::uint32_t kRows, bool kIsWide>
[[gnu::noinline, gnu::flatten]] void tile_i8(const Int8Block& block, std::uint32_t column,
                                             const std::int32_t* row_terms) {
  const auto* a = reinterpret_cast<const Dot::Input*>(block.a);
  const std::size_t depth = block.depth;
  const std::int8_t* b = block.b + column * depth;

  I32 sums[kRows][kParts];
  INGOT_UNROLL
  for (std::uint32_t i = 0; i < kRows * kParts; ++i) sums[i / kParts][i % kParts] = 0;
  for (std::size_t k = 0; k < depth; k += kInt8Depth) {
    decltype(Dot::weights(b)) weights[kParts];
    INGOT_UNROLL
    for (std::size_t part = 0; part < kParts; ++part)
      weights[part] = Dot::weights(b + k * kInt8Width + part * kPartBytes);
    INGOT_UNROLL
    for (std::size_t r = 0; r < kRows; ++r) {
      const auto inputs = Dot::inputs(a + r * depth + k);
      INGOT_UNROLL
      for (std::size_t part = 0; part < kParts; ++part)
        sums[r][part] = Dot::add(sums[r][part], inputs, weights[part]);
    }
  }

  std::int8_t* const c = block.c;
  const std::size_t c_stride = block.c_stride;
  INGOT_UNROLL
  for (std::size_t part = 0; part < kParts; part += Dot::kLanesPerColumn, column += kLanes) {
    if (column >= block.columns) break;
    const std::uint32_t count = block.columns - column;
    const I32 bias = block.bias != nullptr ? load(block.bias + column, count) : 0;
    const auto total = [&](std::size_t r) {
      const I32 products = Dot::kLanesPerColumn == 1
                               ? sums[r][part]
                               : add_pairs(sums[r][part], sums[r][part + Dot::kLanesPerColumn - 1]);
      return products + bias + row_terms[r];
    };
    if constexpr (kIsWide) {
      INGOT_UNROLL
      for (std::size_t r = 0; r < kRows; ++r)
        store(block.sums + r * c_stride + column, total(r), count);
    } else {
      const VectorRequantizer requantize(*block.requantizer, block.first_channel + column, count);
      INGOT_UNROLL
      for (std::size_t r = 0; r < kRows; ++r)
        store(c + r * c_stride + column, requantize(total(r)), count);
    }
  }
}

void multiply(const Int8Block& block) {
  std::array<std::int32_t, Dot::kRows> row_terms{};
  for (std::size_t r = 0; r < block.rows && block.b_zero_point != 0; ++r) {
    const auto* row = reinterpret_cast<const Dot::Input*>(block.a) + r * block.depth;
    std::uint32_t sum = 0;
    for (std::uint32_t k = 0; k < block.depth; ++k) sum += static_cast<std::uint32_t>(row[k]);
    row_terms[r] = static_cast<std::int32_t>(sum * static_cast<std::uint32_t>(-block.b_zero_point));
  }
  with_constant<Dot::kRows>(block.rows, [&]<std::uint32_t kRows>() {
    const auto tile = block.sums != nullptr ? tile_i8<kRows, true> : tile_i8<kRows, false>;
    for (std::uint32_t n = 0; n < block.columns; n += kInt8Width) tile(block, n, row_terms.data());
  });
}

}  // namespace

static_assert(Dot::kRows * sizeof(Dot::Input) <= 12, "int8_strip_bytes must cover a strip");
constinit const Int8Loops kInt8Loops{Dot::kRows, sizeof(Dot::Input), stage, stage_copies, multiply};

}  // namespace ingot::kernels::matmul::INGOT_ISA

INGOT_SIMD_END
