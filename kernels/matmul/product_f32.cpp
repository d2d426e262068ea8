// The float32 matrix product: its portable definition, and the outer loops of its tuned variants.
#include <cstring>

#include "kernels/layout/tiling.h"
#include "kernels/math/float_math.h"
#include "kernels/matmul/blocking.h"
#include "kernels/matmul/mcu_f32.h"
#include "kernels/matmul/plain_sums.h"
#include "kernels/matmul/product.h"
#include "kernels/matmul/variants.h"

namespace ingot::kernels::matmul {
namespace {

struct FloatProduct {
  const Grid& grid;
  Range rows;
  Range columns;
  const float* a;
  const float* b;
  const float* b_end;
  const float* bias;
  const float* residual;
  float* c;
  float min;
  float max;

  void finish(std::size_t row, std::size_t column, float sum) const {
    if (bias != nullptr) sum += bias[column];
    if (residual != nullptr) sum += residual[row * grid.n + column];
    c[row * grid.n + column] = simd::at_most(simd::at_least(sum, min), max);
  }
};

void multiply_portable(const FloatProduct& p) {
  for_each_plain_group(p.grid.b, p.columns, [p](Range columns, const auto& zeros) {
    const float* b = p.b + p.grid.b.column(columns.begin);
    for (std::size_t m = p.rows.begin; m < p.rows.end; ++m) {
      auto group = zeros;
      group.add(p.a + m * p.grid.k, b, p.grid.b, {0, p.grid.k});
      const auto sums = group.sums();
      for (std::size_t j = 0; j < columns.size(); ++j) p.finish(m, columns.begin + j, sums[j]);
    }
  });
}

template <typename OnlyIfCalled = void>
void multiply_on_mcu(const FloatProduct& p) {
  for (std::uint32_t n = p.columns.begin; n < p.columns.end; n += kMcuFloatWidth) {
    for (std::size_t m = p.rows.begin; m < p.rows.end; m += 2) {
      const std::size_t rows = std::min<std::size_t>(2, p.rows.end - m);
      McuFloatSums sums;
      sums.add(p.a + m * p.grid.k, (rows - 1) * p.grid.k, p.b + std::size_t{n} * p.grid.k, p.grid.k,
               p.columns.end - n);
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::uint32_t j = 0; j < std::min(kMcuFloatWidth, p.columns.end - n); ++j)
          p.finish(m + row, n + j, sums.at(row, j));
      }
    }
  }
}

// Computes the product as dot products, which requires each column of B to be contiguous. This
// serves a matrix times a vector, and a vector times a transposed matrix.
void multiply_by_dots(const FloatProduct& p, const FloatLoops& loops) {
  const std::size_t k = p.grid.k;
  const bool goes_down = p.rows.size() >= p.columns.size();
  const Range outer = goes_down ? p.columns : p.rows;
  const Range inner = goes_down ? p.rows : p.columns;
  std::array<float, 64> sums;
  for (std::size_t i = outer.begin; i < outer.end; ++i) {
    for (std::uint32_t first = inner.begin; first < inner.end; first += sums.size()) {
      const std::uint32_t count = std::min<std::uint32_t>(sums.size(), inner.end - first);
      loops.dot((goes_down ? p.b : p.a) + i * k, (goes_down ? p.a : p.b) + first * k, count,
                p.grid.k, sums.data());
      for (std::size_t j = 0; j < count; ++j)
        p.finish(goes_down ? first + j : i, goes_down ? i : first + j, sums[j]);
    }
  }
}

// Returns the micro-kernel arguments for `columns` of the product, with B read in place.
FloatBlock block_of(const FloatProduct& p, Range columns) {
  const Grid& grid = p.grid;
  const std::size_t at = std::size_t{p.rows.begin} * grid.n + columns.begin;
  const std::uint32_t in_panel = columns.begin % grid.b.width;
  return {.a = {reinterpret_cast<const std::byte*>(p.a + std::size_t{p.rows.begin} * grid.k),
                p.rows.size(), grid.k * sizeof(float), grid.k},
          .columns = columns.size(),
          .b = p.b + grid.b.column(columns.begin - in_panel),
          .b_column = in_panel,
          .b_width = grid.b.width,
          .b_panel_stride = std::size_t{grid.k} * grid.b.width,
          .b_end = p.b_end,
          .bias = p.bias != nullptr ? p.bias + columns.begin : nullptr,
          .addend = p.residual != nullptr ? p.residual + at : nullptr,
          .c = p.c + at,
          .c_stride = grid.n,
          .min = p.min,
          .max = p.max};
}

// Copies the rows `depth` and the columns `columns` of B into `panels`, in the layout `to`.
void repack(const FloatProduct& p, Range depth, Range columns, const Layout& to, float* panels) {
  const Layout& from = p.grid.b;
  const bool has_plain_rows = from.depth_log2 == 0;
  for (std::uint32_t n = 0; n < columns.size(); n += to.width) {
    float* panel = panels + to.column(n);
    const std::uint32_t count = std::min(to.width, columns.size() - n);
    if (has_plain_rows && from.width >= p.grid.n && count == kWidestPanel) {
      const float* row = p.b + from.row(depth.begin) + columns.begin + n;
      for (std::size_t k = 0; k < depth.size(); ++k)
        std::memcpy(panel + k * kWidestPanel, row + k * from.width, kWidestPanel * sizeof(float));
      continue;
    }
    if (count < to.width) std::fill_n(panel, std::size_t{depth.size()} * to.width, 0.0F);
    for (std::uint32_t j = 0; j < count; ++j) {
      const float* column = p.b + from.column(columns.begin + n + j);
      for (std::uint32_t k = 0; k < depth.size(); ++k)
        panel[std::size_t{k} * to.width + j] =
            column[has_plain_rows ? std::size_t{depth.begin + k} * from.width
                                  : from.row(depth.begin + k)];
    }
  }
}

void multiply_repacked(const FloatProduct& p, const FloatLoops& loops, float* scratch) {
  const Tiling depths = even_pieces(p.grid.k, kDepthBlock);
  for (std::uint32_t first = p.columns.begin; first < p.columns.end; first += kColumnBlock) {
    const Range columns{first, std::min(first + kColumnBlock, p.columns.end)};
    for (std::uint32_t i = 0; i < depths.tiles(); ++i) {
      const Range depth = depths.items_of(i);
      repack(p, depth, columns, {depth.size(), loops.width}, scratch);
      FloatBlock block = block_of(p, columns);
      block.a.first += depth.begin * sizeof(float);
      block.a.depth = depth.size();
      block.b = block.b_end = scratch;
      block.b_column = 0;
      block.b_width = loops.width;
      block.b_panel_stride = std::size_t{depth.size()} * loops.width;
      multiply_in_blocks(as_part(block, i, depths.tiles()), loops);
    }
  }
}

}  // namespace

void multiply_floats(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile) {
  const FloatProduct product{grid,
                             tile.rows,
                             tile.columns,
                             call.in<float>(0) + tile.a,
                             call.in<float>(1) + tile.b,
                             call.in<float>(1) + tile.b_end,
                             call.in<float>(2),
                             p.has_residual() ? call.in<float>(kResidual) + tile.c : nullptr,
                             call.out<float>() + tile.c,
                             p.min(),
                             p.max()};
  const Problem problem{.b = grid.b, .n = grid.n, .scratch_bytes = call.scratch.size()};
  if constexpr (kHasMcuFloats) {
    if (call.isa == mcu::kIsa && mcu_variant_takes<kFloatVariants>(problem))
      return multiply_on_mcu(product);
  }
  const Isa isa = grid.b.width == 1
                      ? call.isa
                      : isa_for_width(call.isa, 2 * std::min(grid.n, grid.b.width) - 1);
  const FloatLoops* loops = float_loops_for(isa);
  if (loops == nullptr || !variant_takes(kFloatVariants, isa, problem)) {
    multiply_portable(product);
  } else if (call.scratch.size() >= float_repack_bytes(grid.n, grid.k)) {
    multiply_repacked(product, *loops, reinterpret_cast<float*>(call.scratch.data()));
  } else if (grid.b.width == 1) {
    multiply_by_dots(product, *loops);
  } else {
    multiply_in_blocks(block_of(product, tile.columns), *loops);
  }
}

}  // namespace ingot::kernels::matmul
