// The int8 matrix product: its portable definition, and the outer loops of its tuned variants.
#include "kernels/entry/requantize_params.h"
#include "kernels/matmul/blocking.h"
#include "kernels/matmul/product.h"
#include "kernels/matmul/sum_products.h"
#include "kernels/matmul/variants.h"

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
  bool b_is_symmetric;
  // Exactly one of these outputs is set: `sums` for raw int32 results, or `c` for requantised int8.
  std::int32_t* sums = nullptr;
  std::int8_t* c = nullptr;
  Requantizer requantize = {};

  Problem problem(std::span<std::byte> scratch) const {
    return {grid.b, grid.m, grid.n, a_zero_point != 0, scratch.size()};
  }
  // Returns the bias of `column` as an unsigned number, so that sums wrap on overflow.
  std::uint32_t bias_of(std::uint32_t column) const {
    return bias != nullptr ? static_cast<std::uint32_t>(bias[column]) : 0;
  }
};

void multiply_portable(const Product& p) {
  for (std::uint32_t n = p.columns.begin; n < p.columns.end; ++n) {
    const std::int8_t* column = p.b + p.grid.b.column(n);
    for (std::size_t m = p.rows.begin; m < p.rows.end; ++m) {
      const std::int8_t* row = p.a + m * p.grid.k;
      const std::uint32_t sum =
          p.bias_of(n) +
          sum_products(row, p.a_zero_point, column, p.b_zero_point, p.grid.b, {0, p.grid.k});
      if (p.sums != nullptr) {
        p.sums[m * p.grid.n + n] = static_cast<std::int32_t>(sum);
      } else {
        p.c[m * p.grid.n + n] = p.requantize(static_cast<std::int32_t>(sum), n);
      }
    }
  }
}

// Prepares the columns of `block` at run time, as the compiler does for a constant B. It packs the
// weights into `scratch` in the layout `to`, folds A's zero point into the bias, and points `block`
// at the results.
void repack(const Product& p, const Layout& to, std::byte* scratch, Int8Block& block) {
  const std::size_t columns = round_up(block.columns, to.width);
  auto* bias = reinterpret_cast<std::int32_t*>(scratch);
  auto* panels = reinterpret_cast<std::int8_t*>(bias + columns);
  std::fill_n(panels, columns * to.padded_rows(), 0);
  for (std::uint32_t n = 0; n < block.columns; ++n) {
    const std::int8_t* column = p.b + p.grid.b.column(block.first_channel + n);
    std::int8_t* packed = panels + to.column(n);
    std::uint32_t sum = p.bias_of(block.first_channel + n);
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

// Multiplies the tile's rows of A by the columns of `block`. The rows are read in place if they
// need no widening or padding. Otherwise they are copied to `strip`, as many at a time as fit.
void multiply_rows(const Product& p, const Int8Loops& loops, std::span<std::byte> strip,
                   Int8Block& block) {
  const std::size_t k = p.grid.k;
  const std::size_t size = loops.packing.staged_bytes;
  const bool is_dense = block.a.depth == k;
  const bool is_in_place = is_dense && size == 1;
  block.a.stride = block.a.depth * size;
  const std::uint32_t room =
      is_in_place ? p.rows.size() : static_cast<std::uint32_t>(strip.size() / block.a.stride);
  for (std::uint32_t m = p.rows.begin; m < p.rows.end; m += block.a.count) {
    const std::int8_t* rows = p.a + m * k;
    block.a.first = is_in_place ? reinterpret_cast<const std::byte*>(rows) : strip.data();
    block.a.count = std::min(room, p.rows.end - m);
    if (is_dense && !is_in_place) loops.stage(rows, block.a.count * k, strip.data());
    for (std::size_t row = 0; !is_dense && row < block.a.count; ++row) {
      loops.stage(rows + row * k, k, &strip[row * block.a.stride]);
      loops.stage_copies(0, block.a.depth - k, &strip[row * block.a.stride + k * size]);
    }
    const std::size_t first = std::size_t{m} * p.grid.n + block.first_channel;
    if (p.sums != nullptr) {
      block.sums = p.sums + first;
    } else {
      block.c = p.c + first;
    }
    loops.multiply(block);
  }
}

void multiply_by_strips(const Product& p, const Int8Loops& loops, std::uint64_t repacked_bytes,
                        std::span<std::byte> scratch) {
  const Grid& grid = p.grid;
  const Layout layout = loops.packing.layout(grid.k);
  const bool is_ready = repacked_bytes == 0;
  const std::uint32_t step = is_ready ? p.columns.size() : kColumnBlock;
  for (std::uint32_t n = p.columns.begin; n < p.columns.end; n += step) {
    Int8Block block{.a = {.depth = layout.padded_rows()},
                    .columns = std::min(step, p.columns.end - n),
                    .b = p.b + grid.b.column(n),
                    .b_zero_point = p.b_zero_point,
                    .b_is_symmetric = p.b_is_symmetric,
                    .bias = p.bias != nullptr ? p.bias + n : nullptr,
                    .c_stride = grid.n,
                    .requantizer = &p.requantize,
                    .first_channel = n};
    if (!is_ready) repack(p, layout, scratch.data(), block);
    multiply_rows(p, loops, scratch.subspan(static_cast<std::size_t>(repacked_bytes)), block);
  }
}

inline Product product_of(const Call& call, const fb::Matmul& p, const Grid& grid,
                          const Tile& tile) {
  return {grid,
          tile.rows,
          tile.columns,
          call.in<std::int8_t>(0) + tile.a,
          call.in<std::int8_t>(1) + tile.b,
          call.in<std::int32_t>(2),
          p.a_zero_point(),
          p.b_zero_point(),
          p.b_is_symmetric()};
}

void multiply(const Call& call, const Product& product) {
  const Int8Loops* loops = int8_loops_for(call.isa, product.grid.n, product.grid.k);
  const Problem problem = product.problem(call.scratch);
  if (loops == nullptr || !variant_takes(kInt8Variants, call.isa, problem))
    return multiply_portable(product);
  multiply_by_strips(product, *loops, repack_bytes(loops->packing, problem), call.scratch);
}

}  // namespace

[[gnu::noinline]] void multiply_int8(const Call& call, const fb::Matmul& p, const Grid& grid,
                                     const Tile& tile) {
  Product product = product_of(call, p, grid, tile);
  product.c = call.out<std::int8_t>() + tile.c;
  product.requantize = requantizer_of(*p.requantization(), call, 3);
  multiply(call, product);
}

[[gnu::noinline]] void multiply_int8_wide(const Call& call, const fb::Matmul& p, const Grid& grid,
                                          const Tile& tile) {
  Product product = product_of(call, p, grid, tile);
  product.sums = call.out<std::int32_t>() + tile.c;
  multiply(call, product);
}

}  // namespace ingot::kernels::matmul
