// Float32 convolution with coded weights: its portable definition, and the outer loops that decode
// weights for the ordinary kernels.
#include "kernels/coded/kernels.h"
#include "kernels/depthwise/loops.h"
#include "kernels/math/scalar.h"
#include "kernels/matmul/cuts.h"
#include "kernels/matmul/mcu_f32.h"

namespace ingot::kernels::coded {
namespace {

Matrix matrix_of(const Call& call, const fb::Coded& p, const conv::Tile& t, std::uint32_t columns) {
  const MatrixShape shape{p.code(), t.layout.rows, columns};
  const auto from_first = [&](const auto* all) {
    return all != nullptr ? all + t.first_output : all;
  };
  return {shape,
          call.in<std::int8_t>(1) + t.first_output * shape.column_bytes(),
          from_first(call.in<float>(3)),
          from_first(call.in<std::int8_t>(4)),
          static_cast<std::uint32_t>(t.output_stride),
          p.block()};
}

// Finishes the sums of a tile. Its pointers are offset to the tile's group.
class FloatResults {
 public:
  FloatResults(const Call& call, const conv::Tile& t)
      : bias_(t.p.has_bias() ? call.in<float>(2) + t.first_output : nullptr),
        residual_(t.p.has_residual() ? call.in<float>(matmul::kResidual) + t.first_output
                                     : nullptr),
        output_(call.out<float>() + t.first_output),
        stride_(t.output_stride),
        min_(t.p.min()),
        max_(t.p.max()) {}

  // Writes the sums of `columns` of one pixel, or one part of each. Every part but the first adds
  // to what is there.
  void write(std::size_t pixel, Range columns, const float* sums, bool is_first = true,
             bool is_last = true) const {
    const std::size_t at = pixel * stride_ + columns.begin;
    const std::size_t count = columns.size();
    float* const y = output_ + at;
    if (!is_first) {
      for (std::size_t j = 0; j != count; ++j) y[j] += sums[j];
    }
    for (std::size_t j = 0; is_first && j != count; ++j) {
      const float sum = bias_ != nullptr ? sums[j] + bias_[columns.begin + j] : sums[j];
      y[j] = residual_ != nullptr ? sum + residual_[at + j] : sum;
    }
    const float min = min_;
    const float max = max_;
    for (std::size_t j = 0; is_last && j != count; ++j)
      y[j] = simd::at_most(simd::at_least(y[j], min), max);
  }

 private:
  const float* bias_;
  const float* residual_;
  float* output_;
  std::size_t stride_;
  float min_;
  float max_;
};

// The definition, which needs no scratch. Column n reads the channels from `n / per_input` on.
void compute_directly(const Call& call, const conv::Tile& t, const Matrix& m,
                      std::uint32_t per_input) {
  const FloatResults results(call, t);
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    for (std::uint32_t n = t.outputs.begin; n < t.outputs.end; ++n) {
      float sum = 0;
      t.patches.for_each_run(call.in<float>(0) + t.first_input + n / per_input, pixel, stretch,
                             [&](std::uint32_t k, std::uint32_t count, const float* x) {
                               for (std::uint32_t i = 0; x != nullptr && i < count; ++i)
                                 sum += x[i] * m.at(k + i, n);
                             });
      results.write(pixel, {n, n + 1}, &sum);
    }
  });
}

void decode_part(Isa isa, const Matrix& m, const Decoding& part) {
  if constexpr (matmul::kHasMcuFloats) {
    if (isa == mcu::kIsa) return decode_on_mcu(m, part);
  }
  if (const Loops* loops = loops_for(isa)) return loops->decode(m, part);
  for (std::uint32_t k = 0; k < part.rows.size(); ++k) {
    for (std::uint32_t n = 0; n < part.columns.size(); ++n)
      part.to[k * part.stride + n] = m.at(part.rows.begin + k, part.columns.begin + n);
  }
}

// `multiply_row` writes `kColumns` sums at a time.
template <std::uint32_t kColumns>
void multiply_by_rows(const Call& call, const conv::Tile& t, const Matrix& m, auto multiply_row) {
  const FloatResults results(call, t);
  std::array<float, kColumns> sums;
  for (std::uint32_t n = t.outputs.begin; n < t.outputs.end; n += kColumns) {
    for (std::size_t row = t.pixels.begin; row < t.pixels.end; ++row) {
      multiply_row(m, call.in<float>(0) + row * m.rows, n, sums.data());
      results.write(row, {n, std::min(n + kColumns, t.outputs.end)}, sums.data());
    }
  }
}

[[maybe_unused]] void convolve_by_slabs(const Call& call, conv::Tile tile, const Matrix& m,
                                        const Problem& problem) {
  tile.layout = {m.rows, kPanel};
  auto* const slab = reinterpret_cast<float*>(call.scratch.data());
  const auto decode = [&](Range columns) {
    for (std::uint32_t n = columns.begin; n < columns.end; n += kPanel) {
      float* const panel = slab + std::size_t{n - columns.begin} * m.rows;
      if (columns.end - n < kPanel) std::fill_n(panel, std::size_t{m.rows} * kPanel, 0.0F);
      decode_part(call.isa, m,
                  {{0, m.rows}, {n, std::min(n + kPanel, columns.end)}, panel, kPanel});
    }
  };
  for_each_slab(call, tile, float_slab_columns(problem),
                static_cast<std::size_t>(float_slab_bytes(problem)), decode, conv::convolve_floats);
}

// Adds to every pixel of the tile the products with the decoded weights `part`, two pixels at a
// time.
template <typename OnlyIfCalled = void>
[[gnu::noinline]] void add_part_on_mcu(const Call& call, const conv::Tile& t,
                                       const Decoding& part) {
  const FloatResults results(call, t);
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    if ((pixel - stretch.pixels.begin) % 2 != 0) return;
    const std::uint32_t pixels = std::min<std::uint32_t>(2, stretch.pixels.end - pixel);
    matmul::McuFloatSums sums;
    t.patches.for_each_run(call.in<float>(0) + t.first_input, pixel, stretch,
                           [&](std::uint32_t k, std::uint32_t count, const float* x) {
                             const Range rows{std::max(k, part.rows.begin),
                                              std::min(k + count, part.rows.end)};
                             if (x == nullptr || rows.begin >= rows.end) return;
                             sums.add(x + (rows.begin - k), (pixels - 1) * stretch.pixel_step,
                                      part.to + (rows.begin - part.rows.begin) * part.stride,
                                      rows.size(), part.columns.size());
                           });
    for (std::uint32_t i = 0; i < pixels; ++i) {
      results.write(pixel + i, part.columns, sums.row(i), part.rows.begin == 0,
                    part.rows.end == t.layout.rows);
    }
  });
}

template <typename OnlyIfCalled = void>
void convolve_parts_on_mcu(const Call& call, const conv::Tile& t, const Matrix& m) {
  using matmul::kMcuFloatWidth;
  for (std::uint32_t n = t.outputs.begin; n < t.outputs.end; n += kMcuFloatWidth) {
    for (std::uint32_t k = 0; k < m.rows; k += kMcuSlabRows) {
      const Decoding part{{k, std::min(k + kMcuSlabRows, m.rows)},
                          {n, std::min(n + kMcuFloatWidth, t.outputs.end)},
                          reinterpret_cast<float*>(call.scratch.data()),
                          kMcuFloatWidth};
      decode_part(call.isa, m, part);
      add_part_on_mcu<OnlyIfCalled>(call, t, part);
    }
  }
}

}  // namespace

void convolve_floats(const Call& call, const fb::Coded& p, const conv::Tile& tile) {
  const Matrix m = matrix_of(call, p, tile, tile.p.outputs());
  Problem problem = Problem::of(p, call.scratch.size());
  if constexpr (matmul::kHasMcuFloats) {
    if (call.isa == mcu::kIsa && problem.by_rows)
      return multiply_by_rows<kMcuRowColumns>(call, tile, m, multiply_row_on_mcu);
    if (call.isa == mcu::kIsa && mcu_variant_takes<kFloatVariants>(problem))
      return convolve_parts_on_mcu(call, tile, m);
  }
  if constexpr (kHasVariants) {
    const Loops* loops = loops_for(call.isa);
    if (loops != nullptr && problem.by_rows)
      return multiply_by_rows<kPanel>(call, tile, m, loops->multiply_row);
    // The portable kernel gives the same bits with a slab as without, and is faster with one.
    problem.by_rows = false;
    if (simd_float_obstacle({}, problem) == Obstacle::kNone)
      return convolve_by_slabs(call, tile, m, problem);
  }
  compute_directly(call, tile, m, UINT32_MAX);
}

void filter_floats(const Call& call, const fb::Coded& p, const conv::Tile& t) {
  const Matrix m = matrix_of(call, p, t, t.outputs.end);
  if (lacks_scratch<float_depthwise_scratch>({}, Problem::of(p, call.scratch.size())) !=
      Obstacle::kNone)
    return compute_directly(call, t, m, t.p.outputs());
  auto* const weights = reinterpret_cast<float*>(call.scratch.data());
  for (std::uint32_t n = 0; n < m.columns; n += kPanel)
    decode_part(call.isa, m,
                {{0, m.rows}, {n, std::min(n + kPanel, m.columns)}, weights + n, m.columns});
  depthwise::filter_with_best({{call.in<float>(0), weights, call.in<float>(2), call.out<float>(),
                                m.columns, t.p.outputs(), t.p.window()->columns().taps()},
                               t.p.min(),
                               t.p.max()},
                              *t.p.window(), t.pixels, call.isa);
}

}  // namespace ingot::kernels::coded
