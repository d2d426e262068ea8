#include "kernels/common/math.h"
#include "kernels/conv/blocking.h"
#include "kernels/conv/product.h"

namespace ingot::kernels::conv {
namespace {

// Each at the group's first channel.
struct Operands {
  const float* image;
  const float* weights;
  const float* bias;
  float* output;
};

void convolve_portable(const Tile& t, const Operands& o) {
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    for (std::uint32_t n = 0; n < t.p.outputs(); ++n) {
      const float* column = o.weights + t.layout.column(n);
      float sum = 0;
      t.patches.for_each_run(o.image, pixel, stretch,
                             [&](std::uint32_t k, std::uint32_t count, const float* x) {
                               for (std::uint32_t i = 0; i < count; ++i)
                                 sum += (x != nullptr ? x[i] : 0) * column[t.layout.row(k + i)];
                             });
      if (o.bias != nullptr) sum += o.bias[n];
      o.output[pixel * t.output_stride + n] =
          simd::at_most(simd::at_least(sum, t.p.min()), t.p.max());
    }
  });
}

// Writes some of the elements of each of the tile's patches as a row of `rows`.
void lay_out(const Tile& t, const float* image, Range depth, float* rows) {
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    float* row = rows + std::size_t{pixel - t.pixels.begin} * depth.size();
    t.patches.for_each_run(
        image, pixel, stretch, [&](std::uint32_t k, std::uint32_t count, const float* x) {
          const Range part{std::max(k, depth.begin), std::min(k + count, depth.end)};
          if (part.begin >= part.end) return;
          float* to = row + (part.begin - depth.begin);
          x != nullptr ? std::copy_n(x + (part.begin - k), part.size(), to)
                       : std::fill_n(to, part.size(), 0.0F);
        });
  });
}

void convolve_by_blocks(const Tile& t, const Operands& o, const matmul::FloatLoops& loops,
                        float* scratch) {
  const std::uint32_t k = t.patches.depth();
  const Tiling depths{k, divide_up(k, divide_up(k, matmul::kDepthBlock))};
  const Tiling columns{t.p.outputs(), round_up(matmul::kColumnBlock, t.layout.width)};
  for (std::uint32_t i = 0; i < depths.tiles(); ++i) {
    const Range depth = depths.items_of(i);
    lay_out(t, o.image, depth, scratch);
    for (std::uint32_t j = 0; j < columns.tiles(); ++j) {
      const Range block = columns.items_of(j);
      float* c = o.output + t.pixels.begin * t.output_stride + block.begin;
      const float* bias = o.bias != nullptr ? o.bias + block.begin : nullptr;
      loops.multiply({.rows = t.pixels.size(),
                      .columns = block.size(),
                      .depth = depth.size(),
                      .a = scratch,
                      .a_stride = depth.size(),
                      .b = o.weights + t.layout.row(depth.begin) + t.layout.column(block.begin),
                      .b_column = 0,
                      .b_width = t.layout.width,
                      .b_panel_stride = std::size_t{k} * t.layout.width,
                      .addend = i == 0 ? bias : c,
                      .addend_stride = i == 0 ? 0 : t.output_stride,
                      .c = c,
                      .c_stride = t.output_stride,
                      .min = depth.end == k ? t.p.min() : -simd::kInfinity,
                      .max = depth.end == k ? t.p.max() : simd::kInfinity});
    }
  }
}

}  // namespace

void convolve_floats(const Call& call, const Tile& tile) {
  const Operands operands{call.in<float>(0) + tile.first_input,
                          call.in<float>(1) + tile.first_weight,
                          tile.p.has_bias() ? call.in<float>(2) + tile.first_output : nullptr,
                          call.out<float>() + tile.first_output};
  const matmul::FloatLoops* loops = matmul::float_loops_for(call.isa);
  if (loops != nullptr && tile.layout.depth_log2 == 0 && tile.layout.width % loops->lanes == 0 &&
      call.scratch.size() >= float_patch_bytes(tile.pixels.size(), tile.patches.depth())) {
    convolve_by_blocks(tile, operands, *loops, reinterpret_cast<float*>(call.scratch.data()));
  } else {
    convolve_portable(tile, operands);
  }
}

}  // namespace ingot::kernels::conv
