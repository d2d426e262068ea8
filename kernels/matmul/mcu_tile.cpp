// Computes one tile of the int8 matmul kernels with `McuProduct`. If the compiler could not pack B
// or fold A's zero point into the bias, that is done here, a few columns at a time.
#include "kernels/entry/requantize_params.h"
#include "kernels/matmul/mcu.h"
#include "kernels/matmul/product.h"
#include "kernels/matmul/variants.h"
#include "kernels/mcu/bytes.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::matmul {
namespace {

// Packs `columns` of the matrix `b` into `weights`, and folds A's zero point into their `biases`.
// The arithmetic is unsigned so that it wraps on overflow.
[[gnu::noinline]] INGOT_SMALL_FOR_DSP void repack(const Call& call, const Layout& layout,
                                                  const std::int8_t* b, Range columns,
                                                  std::int32_t* biases, std::int8_t* weights) {
  const auto& p = params_of<fb::Matmul>(call);
  const auto* const bias = call.in<std::uint32_t>(2);
  const auto a_zero_point = static_cast<std::uint32_t>(std::int32_t{p.a_zero_point()});
  const auto zeros = layout.rows * static_cast<std::uint32_t>(std::int32_t{p.b_zero_point()});
  for (std::uint32_t n = columns.begin, i = 0; n != columns.end; ++n, ++i) {
    const auto sum = static_cast<std::uint32_t>(pack_column(
        b + layout.column(n), layout, weights + kMcuInt8.layout(layout.rows).column(i)));
    biases[i] =
        static_cast<std::int32_t>((bias != nullptr ? bias[n] : 0) - a_zero_point * (sum - zeros));
  }
}

bool can_read(const Layout& layout, const std::int8_t* b, std::int32_t a_zero_point) {
  return kMcuInt8.reads(layout) && a_zero_point == 0 &&
         (mcu::kIsa != Isa::kDsp || mcu::is_word_aligned(b));
}

template <typename Result>
[[gnu::always_inline]] inline mcu::Output output_of(const Call& call, const Requantizer& requantize,
                                                    std::size_t first, std::uint32_t n,
                                                    Range columns) {
  if constexpr (sizeof(Result) == 1) {
    return {call.out<Result>() + first, n, call.in<std::int32_t>(2), requantize, columns};
  } else {
    return {call.out<Result>() + first, n, call.in<std::int32_t>(2)};
  }
}

template <typename Result>
[[gnu::always_inline]] inline Requantizer requantizer_for(const Call& call, const fb::Matmul& p) {
  return sizeof(Result) == 1 ? requantizer_of(required(p.requantization()), call, 3)
                             : Requantizer();
}

}  // namespace

template <typename Result>
INGOT_FLATTEN_FOR_HELIUM bool multiply_dense_on_mcu(const Call& call, Range tiles) {
  const auto& p = params_of<fb::Matmul>(call);
  const std::uint32_t n = p.n();
  const std::uint32_t k = p.k();
  const std::int32_t b_zero_point = p.b_zero_point();
  const auto* const b = call.in<std::int8_t>(1);
  if (p.m() != 1 || !span_of(p.batch()).empty() ||
      (mcu::has_path(mcu::Path::kPartOfStep) && tiles.size() != Cuts(1, n, k, true).tiles()) ||
      !can_read({k, required(p.packing()).width(), required(p.packing()).depth_log2()}, b,
                p.a_zero_point()))
    return false;
  const Requantizer requantize = requantizer_for<Result>(call, p);
  const mcu::Output output = output_of<Result>(call, requantize, 0, n, {0, n});
  McuProduct{k, b, b_zero_point, {0, n}, output, nullptr}.multiply_row(call.in<std::int8_t>(0), 0);
  output.finish(0, 1, n);
  return true;
}

template <typename Result>
INGOT_SMALL_FOR_DSP bool multiply_tile_on_mcu(const Call& call, const fb::Matmul& p,
                                              const Grid& grid, const Tile& tile) {
  const Requantizer requantize = requantizer_for<Result>(call, p);
  mcu::Output output = output_of<Result>(call, requantize, tile.c, grid.n, tile.columns);
  const std::int8_t* const b = call.in<std::int8_t>(1) + tile.b;
  const std::uint32_t padded = kMcuInt8.layout(grid.k).padded_rows();
  const bool repacks = !can_read(grid.b, b, p.a_zero_point());
  if (repacks) mcu::enter(mcu::Path::kRepacking);
  // The scratch holds the biases and the weights of `most` repacked columns, and then the strip.
  const std::uint32_t most = repacks ? mcu_repacked_columns(kMcuInt8, grid.n, grid.k) : 0;
  const std::uint64_t used = std::uint64_t{most} * (sizeof(std::int32_t) + padded);
  if (call.scratch.size() < used) return false;
  auto* const biases = reinterpret_cast<std::int32_t*>(call.scratch.data());
  const bool has_strip = call.scratch.size() - used >= mcu_rows_bytes(kMcuInt8, grid.k);
  McuProduct product{
      grid.k,           b + std::size_t{tile.columns.begin} * padded,
      p.b_zero_point(), {0, tile.columns.begin},
      output,           has_strip ? call.scratch.data() + static_cast<std::size_t>(used) : nullptr};
  for (Range& some = product.channels; some.end != tile.columns.end;) {
    some = {some.end, repacks ? std::min(some.end + most, tile.columns.end) : tile.columns.end};
    if (repacks) {
      auto* const weights = reinterpret_cast<std::int8_t*>(biases + most);
      repack(call, grid.b, b, some, biases, weights);
      product.weights = weights;
      output.bias = biases - some.begin;
    }
    product.multiply_rows(call.in<std::int8_t>(0) + tile.a + std::size_t{tile.rows.begin} * grid.k,
                          tile.rows.size(), std::size_t{tile.rows.begin} * grid.n + some.begin);
  }
  return true;
}

template bool multiply_tile_on_mcu<std::int8_t>(const Call&, const fb::Matmul&, const Grid&,
                                                const Tile&);
template bool multiply_tile_on_mcu<std::int32_t>(const Call&, const fb::Matmul&, const Grid&,
                                                 const Tile&);
template bool multiply_dense_on_mcu<std::int8_t>(const Call&, Range);
template bool multiply_dense_on_mcu<std::int32_t>(const Call&, Range);

}  // namespace ingot::kernels::matmul
#endif
