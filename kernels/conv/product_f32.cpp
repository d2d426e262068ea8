// Float32 convolution: the portable definition, and the outer loops for Cortex-M and for SIMD.
#include <cstring>

#include "kernels/conv/stage.h"
#include "kernels/math/float_math.h"
#include "kernels/matmul/cuts.h"
#include "kernels/matmul/mcu_f32.h"
#include "kernels/matmul/plain_sums.h"

namespace ingot::kernels::conv {
namespace {

// The operands of a float32 convolution. Each pointer is already offset to the tile's group.
struct FloatOperands {
  const float* image;
  const float* weights;
  const float* bias;
  const float* residual;
  float* output;
  float min;
  float max;
};

inline void finish(const Tile& t, const FloatOperands& o, std::uint32_t pixel, std::uint32_t n,
                   float sum) {
  const std::size_t at = pixel * t.output_stride + n;
  if (o.bias != nullptr) sum += o.bias[n];
  if (o.residual != nullptr) sum += o.residual[at];
  o.output[at] = simd::at_most(simd::at_least(sum, o.min), o.max);
}

void convolve_portable(const Tile& t, const FloatOperands& o) {
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    for_each_plain_group(t.layout, t.outputs, [&](Range outputs, auto group) {
      const float* weights = o.weights + t.layout.column(outputs.begin);
      t.patches.for_each_run(o.image, pixel, stretch,
                             [&](std::uint32_t k, std::uint32_t count, const float* x) {
                               group.add(x, weights, t.layout, {k, k + count});
                             });
      const auto sums = group.sums();
      for (std::uint32_t j = 0; j < outputs.size(); ++j)
        finish(t, o, pixel, outputs.begin + j, sums[j]);
    });
  });
}

// The Cortex-M variant. It computes two neighbouring output pixels of a stretch at a time, reading
// directly from the image and skipping the taps that are in the padding.
template <typename OnlyIfCalled = void>
void convolve_on_mcu(const Tile& t, const FloatOperands& o) {
  const std::uint32_t width = t.layout.width;  // That of a panel, or 1.
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    if ((pixel - stretch.pixels.begin) % 2 != 0) return;
    const std::uint32_t rows = std::min<std::uint32_t>(2, stretch.pixels.end - pixel);
    const std::size_t distance = (rows - 1) * stretch.pixel_step;
    for (std::uint32_t n = t.outputs.begin; n < t.outputs.end; n += width) {
      const float* panel = o.weights + t.layout.column(n);
      matmul::McuFloatSums sums;
      t.patches.for_each_run(
          o.image, pixel, stretch, [&](std::uint32_t k, std::uint32_t count, const float* x) {
            if (x == nullptr) return;
            if (width == 1) return sums.add_column(x, distance, panel + k, count);
            sums.add(x, distance, panel + std::size_t{k} * matmul::kMcuFloatWidth, count,
                     t.outputs.end - n);
          });
      for (std::uint32_t row = 0; row < rows; ++row) {
        for (std::uint32_t j = 0; j < std::min(width, t.outputs.end - n); ++j)
          finish(t, o, pixel + row, n + j, sums.at(row, j));
      }
    }
  });
}

void convolve_by_blocks(const Tile& t, const FloatOperands& o, const matmul::FloatLoops& loops,
                        std::span<std::byte> scratch) {
  const Stage<float> stage(t, o.image,
                           {sizeof(float),
                            [](const float* from, std::size_t count, std::byte* to) {
                              std::memcpy(to, from, count * sizeof(float));
                            },
                            [](float /*zero*/, std::size_t count, std::byte* to) {
                              std::memset(to, 0, count * sizeof(float));
                            },
                            0},
                           scratch);

  const std::uint32_t in_panel = t.outputs.begin % t.layout.width;
  stage.for_each_block(t.pixels, [&](std::uint32_t pixel, const matmul::Rows& patches) {
    const std::size_t at = pixel * t.output_stride + t.outputs.begin;
    multiply_in_blocks(
        {.a = patches,
         .columns = t.outputs.size(),
         .b = o.weights + t.layout.column(t.outputs.begin - in_panel),
         .b_column = in_panel,
         .b_width = t.layout.width,
         .b_panel_stride = std::size_t{t.layout.rows} * t.layout.width,
         .b_end = o.weights + t.layout.column(round_up(t.outputs.end, t.layout.width)),
         .bias = o.bias != nullptr ? o.bias + t.outputs.begin : nullptr,
         .addend = o.residual != nullptr ? o.residual + at : nullptr,
         .c = o.output + at,
         .c_stride = t.output_stride,
         .min = t.p.min(),
         .max = t.p.max()},
        loops);
  });
}

}  // namespace

void convolve_floats(const Call& call, const Tile& tile) {
  const FloatOperands operands{
      call.in<float>(0) + tile.first_input,
      call.in<float>(1) + tile.first_weight,
      tile.p.has_bias() ? call.in<float>(2) + tile.first_output : nullptr,
      tile.p.has_residual() ? call.in<float>(matmul::kResidual) + tile.first_output : nullptr,
      call.out<float>() + tile.first_output,
      tile.p.min(),
      tile.p.max()};
  if constexpr (matmul::kHasMcuFloats) {
    if (call.isa == mcu::kIsa && mcu_variant_takes<kFloatVariants>(tile.problem(call.scratch)))
      return convolve_on_mcu(tile, operands);
  }
  const Isa isa = isa_for_width(call.isa, 2 * std::min(tile.p.outputs(), tile.layout.width) - 1);
  const matmul::FloatLoops* loops = matmul::float_loops_for(isa);
  if (loops == nullptr || !variant_takes(kFloatVariants, isa, tile.problem(call.scratch)))
    return convolve_portable(tile, operands);
  convolve_by_blocks(tile, operands, *loops, call.scratch);
}

}  // namespace ingot::kernels::conv
