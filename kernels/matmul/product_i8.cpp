#include "kernels/common/requantize_params.h"
#include "kernels/matmul/blocking.h"
#include "kernels/matmul/product.h"

namespace ingot::kernels::matmul {
namespace {

struct Product {
  const Grid& grid;
  Range rows;
  Range columns;
  const std::int8_t* a;
  const std::int8_t* b;
  const std::int32_t* bias;
  std::int32_t a_zero_point;
  std::int32_t b_zero_point;
  // The result is one of these two.
  std::int32_t* sums = nullptr;
  std::int8_t* c = nullptr;
  Requantizer requantize = {};

  // Sums are unsigned so that they wrap.
  std::uint32_t bias_of(std::uint32_t column) const {
    return bias != nullptr ? static_cast<std::uint32_t>(bias[column]) : 0;
  }
};

void multiply_portable(const Product& p) {
  for (std::uint32_t n = p.columns.begin; n < p.columns.end; ++n) {
    const std::int8_t* column = p.b + p.grid.b.column(n);
    for (std::size_t m = p.rows.begin; m < p.rows.end; ++m) {
      const std::int8_t* row = p.a + m * p.grid.k;
      std::uint32_t sum = p.bias_of(n);
      for (std::uint32_t k = 0; k < p.grid.k; ++k) {
        sum += static_cast<std::uint32_t>((row[k] - p.a_zero_point) *
                                          (column[p.grid.b.row(k)] - p.b_zero_point));
      }
      if (p.sums != nullptr) {
        p.sums[m * p.grid.n + n] = static_cast<std::int32_t>(sum);
      } else {
        p.c[m * p.grid.n + n] = p.requantize(static_cast<std::int32_t>(sum), n);
      }
    }
  }
}

// Does for the tile's columns what the compiler does for a constant B: puts them in the variants'
// order, and folds A's zero point into the bias.
void repack(const Product& p, std::byte* scratch, Int8Block& block) {
  const Layout to{p.grid.k, kInt8Width, kInt8DepthLog2};
  const std::size_t columns = round_up(p.columns.size(), kInt8Width);
  auto* bias = reinterpret_cast<std::int32_t*>(scratch);
  auto* panels = reinterpret_cast<std::int8_t*>(bias + columns);
  std::fill_n(panels, columns * to.padded_rows(), 0);
  for (std::uint32_t n = 0; n < p.columns.size(); ++n) {
    const std::int8_t* column = p.b + p.grid.b.column(p.columns.begin + n);
    std::int8_t* packed = panels + to.column(n);
    std::uint32_t sum = p.bias_of(p.columns.begin + n);
    for (std::uint32_t k = 0; k < p.grid.k; ++k) {
      const std::int8_t weight = column[p.grid.b.row(k)];
      packed[to.row(k)] = weight;
      sum -= static_cast<std::uint32_t>(p.a_zero_point * (weight - p.b_zero_point));
    }
    bias[n] = static_cast<std::int32_t>(sum);
  }
  block.b = panels;
  block.bias = bias;
}

// False if the scratch is too small.
bool multiply_by_strips(const Product& p, const Int8Loops& loops, std::span<std::byte> scratch) {
  const Grid& grid = p.grid;
  const bool is_ready =
      grid.b.width == kInt8Width && grid.b.depth_log2 == kInt8DepthLog2 && p.a_zero_point == 0;
  const std::uint64_t strip_bytes = int8_strip_bytes(grid.m, grid.k);
  if (scratch.size() < strip_bytes + (is_ready ? 0 : int8_repack_bytes(grid.n, grid.k)))
    return false;

  Int8Block block{.rows = 0,
                  .columns = p.columns.size(),
                  .depth = round_up(grid.k, kInt8Depth),
                  .a = scratch.data(),
                  .b = p.b + grid.b.column(p.columns.begin),
                  .b_zero_point = p.b_zero_point,
                  .bias = p.bias != nullptr ? p.bias + p.columns.begin : nullptr,
                  .c = nullptr,
                  .c_stride = grid.n,
                  .requantizer = &p.requantize,
                  .first_channel = p.columns.begin};
  if (!is_ready) repack(p, scratch.data() + strip_bytes, block);
  if (block.depth != grid.k) std::fill_n(scratch.data(), strip_bytes, std::byte{0});
  for (std::uint32_t m = p.rows.begin; m < p.rows.end; m += block.rows) {
    block.rows = std::min(loops.rows, p.rows.end - m);
    const std::size_t first = std::size_t{m} * grid.n + p.columns.begin;
    if (p.sums != nullptr) {
      block.sums = p.sums + first;
    } else {
      block.c = p.c + first;
    }
    for (std::size_t row = 0; row < block.rows; ++row) {
      loops.stage(p.a + (m + row) * grid.k, grid.k,
                  scratch.data() + row * block.depth * loops.staged_input_bytes);
    }
    loops.multiply(block);
  }
  return true;
}

Product product_of(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile) {
  return {grid,
          tile.rows,
          tile.columns,
          call.in<std::int8_t>(0) + tile.a,
          call.in<std::int8_t>(1) + tile.b,
          call.in<std::int32_t>(2),
          p.a_zero_point(),
          p.b_zero_point()};
}

void multiply(const Call& call, const Product& product) {
  const Int8Loops* loops = int8_loops_for(call.isa);
  if (loops == nullptr || !multiply_by_strips(product, *loops, call.scratch))
    multiply_portable(product);
}

}  // namespace

void multiply_int8(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile) {
  Product product = product_of(call, p, grid, tile);
  product.c = call.out<std::int8_t>() + tile.c;
  product.requantize = requantizer_of(*p.requantization(), call, 3);
  multiply(call, product);
}

void multiply_int8_wide(const Call& call, const fb::Matmul& p, const Grid& grid, const Tile& tile) {
  Product product = product_of(call, p, grid, tile);
  product.sums = call.out<std::int32_t>() + tile.c;
  multiply(call, product);
}

}  // namespace ingot::kernels::matmul
