// The int8 matrix micro-kernels, which are compiled once for each SIMD instruction set.
#include "kernels/layout/tiling.h"
#include "kernels/matmul/blocking.h"
#include "kernels/simd/begin.h"
// The headers below come after begin.h so that they are compiled for this instruction set.
#include "kernels/matmul/strips.h"
#include "kernels/simd/requantize.h"
#if defined(INGOT_SIMD_X86)
#include "kernels/matmul/dots_x86.h"
#else
#include "kernels/matmul/dots_neon.h"
#endif
#if defined(__aarch64__)
#include "kernels/matmul/tile_writer_neon.h"
#endif

namespace ingot::kernels::matmul::INGOT_ISA {
namespace {

// The maximum number of rows whose int32 sums are buffered on the stack. Those rows are requantised
// together, so that the scale factors are set up only once for all of them.
constexpr std::uint32_t kBatchRows = kLanes == 4 ? 128 : 64;
constexpr std::size_t kTileColumns = std::size_t{kTileVectors} * kLanes;
constexpr std::uint32_t kTilePacks = kTileVectors / kPackVectors;

struct Group {
  const std::int8_t* b;
  std::array<I32, kTileVectors> bias;
  RowCursor<Input> a;
  std::int32_t* sums;
#if defined(__aarch64__)
  TileWriter direct;
#endif
};

// Tries to set up `group` so that its register tiles requantise and store their results directly,
// without buffering sums on the stack. Returns whether they will, which is possible only on
// AArch64.
bool prepare([[maybe_unused]] const Int8Block& block, [[maybe_unused]] Group& group,
             [[maybe_unused]] Range rows, [[maybe_unused]] Range columns) {
#if defined(__aarch64__)
  return group.direct.prepare(block, rows, columns);
#else
  return false;
#endif
}

void stage_copies(std::int8_t input, std::size_t count, std::byte* staged) {
  std::fill_n(reinterpret_cast<Input*>(staged), count, input);
}

template <std::uint32_t kRows, std::uint32_t kVectors>
[[gnu::noinline, gnu::flatten]] void tiles_i8(const Int8Block& block, Group& group,
                                              std::uint32_t strips) {
  const std::size_t depth = block.a.depth;
  const std::size_t panel_stride = depth * block.a.segments * kWidth;
  for (; strips > 0; --strips) {
    std::array<const Input*, kRows> a = group.a.take<kRows>();
    const std::int8_t* b = group.b;
    Dots<kRows, kVectors> dots(group.bias.data());
    std::uint32_t left = block.a.segments;
    for (std::size_t k = 0;
         dots.add(a, k, depth, b, panel_stride, block.b_is_symmetric), --left != 0;)
      k += block.a.segment_stride / sizeof(Input);
#if defined(__aarch64__)
    if (group.direct.is_prepared()) {
      group.direct.write(dots);
      continue;
    }
#endif
    std::int32_t* sums = std::exchange(group.sums, group.sums + kRows * kTileColumns);
    INGOT_UNROLL
    for (std::uint32_t i = 0; i < kRows * kVectors; ++i)
      store(sums + i / kVectors * kTileColumns + std::size_t{i % kVectors} * kLanes,
            dots.sum(i / kVectors, i % kVectors));
  }
}

// Returns the correction for B's zero point that is added to each sum of `row`. It is
// `-b_zero_point` times the sum of the row's inputs.
std::int32_t row_term(const Int8Block& block, const Input* row) {
  std::uint32_t sum = 0;
  for (std::uint32_t segment = 0; segment < block.a.segments; ++segment) {
    const Input* inputs = row + segment * block.a.segment_stride / sizeof(Input);
    for (std::uint32_t k = 0; k < block.a.depth; ++k) sum += static_cast<std::uint32_t>(inputs[k]);
  }
  return static_cast<std::int32_t>(sum * static_cast<std::uint32_t>(-block.b_zero_point));
}

[[gnu::noinline, gnu::flatten]] void finish_pack(const Int8Block& block, const std::int32_t* sums,
                                                 Range rows, std::uint32_t column) {
  const std::uint32_t count = block.columns - column;
  const std::size_t stride = block.c_stride;
  const std::int32_t* end = sums + rows.size() * kTileColumns;
  if (block.sums != nullptr) {
    for (std::int32_t* c = block.sums + rows.begin * stride + column; sums != end;
         sums += kTileColumns, c += stride)
      std::copy_n(sums, std::min(count, kPackLanes), c);
    return;
  }
  with_requantizer(*block.requantizer, block.first_channel + column, count, [&](auto finish) {
    for (std::int8_t* c = block.c + rows.begin * stride + column; sums != end;
         sums += kTileColumns, c += stride)
      finish(c, load_pack(sums));
  });
}

// Computes `rows` of the block, from `first_column` to the last column. `a` must be at the first of
// those rows, and the returned cursor is at the row after the last.
RowCursor<Input> multiply_batch(const Int8Block& block, const RowCursor<Input>& a, Range rows,
                                std::uint32_t first_column) {
  alignas(64) std::array<std::int32_t, kBatchRows * kTileColumns> sums;
  std::array<std::int32_t, kBatchRows> row_terms;
  if (block.b_zero_point != 0) {
    RowCursor<Input> each = a;
    for (std::uint32_t r = 0; r < rows.size(); ++r)
      row_terms[r] = row_term(block, each.take<1>()[0]);
  }
  const Layout layout{block.a.depth * block.a.segments, kWidth, kDepthLog2};
  for (std::uint32_t column = first_column;;) {
    const std::uint32_t left = block.columns - column;
    const std::uint32_t packs = next_vectors(divide_up(left, kPackLanes), kTilePacks);
    Group group{block.b + layout.column(column), {}, a, sums.data()};
    for (std::uint32_t v = 0;
         v < packs * kPackVectors && v * kLanes < left && block.bias != nullptr; ++v)
      group.bias[v] = load(block.bias + column + std::size_t{v} * kLanes, left - v * kLanes);
    const bool is_direct = prepare(block, group, rows, {column, column + packs * kPackLanes});
    with_constant<kTilePacks>(packs, [&]<std::uint32_t kPacks>() {
      for_even_strips<kTileRows>(rows.size(), [&]<std::uint32_t kRows>(std::uint32_t strips) {
        tiles_i8<kRows, kPacks * kPackVectors>(block, group, strips);
      });
    });
    for (std::size_t i = 0; block.b_zero_point != 0 && i < rows.size() * kTileColumns; i += kLanes)
      store(&sums[i], load(&sums[i]) + row_terms[i / kTileColumns]);
    for (std::size_t pack = 0; pack < packs; ++pack, column += kPackLanes)
      if (!is_direct) finish_pack(block, &sums[pack * kPackLanes], rows, column);
    if (column >= block.columns) return group.a;
  }
}

#if defined(INGOT_SIMD_X86)
// Computes a block that has a single row, which leaves enough registers for a much wider tile.
// Returns the number of columns computed. The caller must compute the remaining columns.
[[gnu::noinline, gnu::flatten]] std::uint32_t multiply_row(const Int8Block& block) {
  constexpr std::uint32_t kVectors = 8;
  constexpr std::uint32_t kColumns = kVectors * kLanes;
  const std::size_t depth = block.a.depth;
  std::uint32_t column = 0;
  for (; block.columns - column >= kColumns; column += kColumns) {
    std::array<I32, kVectors> bias;
    INGOT_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) bias[v] = load(block.bias + column + v * kLanes);
    Dots<1, kVectors> dots(bias.data());
    const std::int8_t* b = block.b + column * depth;
    dots.add({reinterpret_cast<const Input*>(block.a.first)}, 0, depth, b, depth * kWidth, false);
    std::array<std::int32_t, kColumns> sums;
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kVectors; ++v)
      store(&sums[std::size_t{v} * kLanes], dots.sum(0, v));
    const std::uint32_t alike = block.requantizer->per_channel ? kPackLanes : kColumns;
    for (std::uint32_t first = 0; first < kColumns; first += alike) {
      with_requantizer(*block.requantizer, block.first_channel + column + first, kPackLanes,
                       [&](auto finish) {
                         for (std::uint32_t i = first; i < first + alike; i += kPackLanes)
                           finish(block.c + column + i, load_pack(&sums[i]));
                       });
    }
  }
  return column;
}
#endif

void multiply(const Int8Block& block) {
  std::uint32_t first = 0;
#if defined(INGOT_SIMD_X86)
  if (block.a.count == 1 && block.a.segments == 1 && block.b_zero_point == 0 &&
      block.sums == nullptr && block.bias != nullptr)
    first = multiply_row(block);
  if (first == block.columns) return;
#endif
  RowCursor<Input> a(block.a);
  const Tiling batches = even_pieces(block.a.count, kBatchRows);
  for (std::uint32_t i = 0; i < batches.tiles(); ++i)
    a = multiply_batch(block, a, batches.items_of(i), first);
}

}  // namespace

constinit const Int8Loops kInt8Loops{kPacking, stage, stage_copies, multiply};

}  // namespace ingot::kernels::matmul::INGOT_ISA

INGOT_SIMD_END
