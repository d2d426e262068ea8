#include <cstring>

#include "kernels/common/math.h"
#include "kernels/matmul/blocking.h"
#include "kernels/matmul/product.h"

namespace ingot::kernels::matmul {
namespace {

struct Product {
  const Grid& grid;
  Range rows;
  Range columns;
  const float* a;
  const float* b;
  const float* bias;
  float* c;
  float min;
  float max;

  void finish(std::size_t row, std::size_t column, float sum) const {
    if (bias != nullptr) sum += bias[column];
    c[row * grid.n + column] = simd::at_most(simd::at_least(sum, min), max);
  }
};

void multiply_portable(const Product& p) {
  for (std::uint32_t n = p.columns.begin; n < p.columns.end; ++n) {
    const float* column = p.b + p.grid.b.column(n);
    for (std::size_t m = p.rows.begin; m < p.rows.end; ++m) {
      const float* row = p.a + m * p.grid.k;
      float sum = 0;
      for (std::uint32_t k = 0; k < p.grid.k; ++k) sum += row[k] * column[p.grid.b.row(k)];
      p.finish(m, n, sum);
    }
  }
}

// For a B whose columns are contiguous: a matrix times a vector, or a vector times a transpose.
void multiply_by_dots(const Product& p, const FloatLoops& loops) {
  const std::size_t n = p.grid.n;
  const std::size_t k = p.grid.k;
  if (p.rows.size() >= p.columns.size()) {
    for (std::size_t j = p.columns.begin; j < p.columns.end; ++j) {
      loops.dot(p.b + j * k, p.a + p.rows.begin * k, p.rows.size(), p.grid.k,
                p.c + p.rows.begin * n + j, n);
    }
  } else {
    for (std::size_t i = p.rows.begin; i < p.rows.end; ++i) {
      loops.dot(p.a + i * k, p.b + p.columns.begin * k, p.columns.size(), p.grid.k,
                p.c + i * n + p.columns.begin, 1);
    }
  }
  for (std::size_t i = p.rows.begin; i < p.rows.end; ++i) {
    for (std::size_t j = p.columns.begin; j < p.columns.end; ++j) p.finish(i, j, p.c[i * n + j]);
  }
}

// Copies the tile's columns of some rows of B to panels of kRepackedWidth.
void repack(const Product& p, Range depth, float* panels) {
  const Layout& from = p.grid.b;
  const Layout to{depth.size(), kRepackedWidth};
  std::uint32_t done = 0;
  if (from.depth_log2 == 0 && from.width >= p.grid.n) {
    done = p.columns.size() / kRepackedWidth * kRepackedWidth;
    for (std::uint32_t k = 0; k < depth.size(); ++k) {
      const float* row = p.b + from.row(depth.begin + k) + p.columns.begin;
      for (std::uint32_t n = 0; n < done; n += kRepackedWidth) {
        std::memcpy(panels + to.column(n) + to.row(k), row + n, kRepackedWidth * sizeof(float));
      }
    }
  }
  for (std::uint32_t n = done; n < round_up(p.columns.size(), kRepackedWidth); ++n) {
    const float* column = n < p.columns.size() ? p.b + from.column(p.columns.begin + n) : nullptr;
    float* packed = panels + to.column(n);
    for (std::uint32_t k = 0; k < depth.size(); ++k) {
      packed[to.row(k)] = column != nullptr ? column[from.row(depth.begin + k)] : 0;
    }
  }
}

// Reads B in place, or through `scratch` if that is not null.
void multiply_by_blocks(const Product& p, const FloatLoops& loops, float* scratch) {
  const Grid& grid = p.grid;
  // The blocks do not depend on the number of rows, so a band of them gets the same bits.
  const Tiling depths{grid.k, divide_up(grid.k, divide_up(grid.k, kDepthBlock))};
  float* c = p.c + std::size_t{p.rows.begin} * grid.n + p.columns.begin;
  const float* bias = p.bias != nullptr ? p.bias + p.columns.begin : nullptr;
  for (std::uint32_t i = 0; i < depths.tiles(); ++i) {
    const Range depth = depths.items_of(i);
    const bool is_last = depth.end == grid.k;
    if (scratch != nullptr) repack(p, depth, scratch);
    const Layout b = scratch != nullptr ? Layout{depth.size(), kRepackedWidth} : grid.b;
    const std::uint32_t in_panel = scratch != nullptr ? 0 : p.columns.begin % b.width;
    loops.multiply({.rows = p.rows.size(),
                    .columns = p.columns.size(),
                    .depth = depth.size(),
                    .a = p.a + std::size_t{p.rows.begin} * grid.k + depth.begin,
                    .a_stride = grid.k,
                    .b = scratch != nullptr
                             ? scratch
                             : p.b + b.row(depth.begin) + b.column(p.columns.begin - in_panel),
                    .b_column = in_panel,
                    .b_width = b.width,
                    .b_panel_stride = std::size_t{b.rows} * b.width,
                    .addend = i == 0 ? bias : c,
                    .addend_stride = i == 0 ? 0 : grid.n,
                    .c = c,
                    .c_stride = grid.n,
                    .min = is_last ? p.min : -simd::kInfinity,
                    .max = is_last ? p.max : simd::kInfinity});
  }
}

}  // namespace

void multiply_floats(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile) {
  const Product product{grid,
                        tile.rows,
                        tile.columns,
                        call.in<float>(0) + tile.a,
                        call.in<float>(1) + tile.b,
                        call.in<float>(2),
                        call.out<float>() + tile.c,
                        p.min(),
                        p.max()};
  const FloatLoops* loops = float_loops_for(call.isa);
  const bool has_plain_rows = loops != nullptr && grid.b.depth_log2 == 0;
  if (loops != nullptr && call.scratch.size() >= float_repack_bytes(grid.n, grid.k)) {
    multiply_by_blocks(product, *loops, reinterpret_cast<float*>(call.scratch.data()));
  } else if (has_plain_rows && grid.b.width == 1) {
    multiply_by_dots(product, *loops);
  } else if (has_plain_rows && (grid.b.width >= grid.n || grid.b.width % loops->lanes == 0)) {
    multiply_by_blocks(product, *loops, nullptr);
  } else {
    multiply_portable(product);
  }
}

}  // namespace ingot::kernels::matmul
