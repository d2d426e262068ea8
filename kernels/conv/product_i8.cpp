#include "kernels/common/requantize_params.h"
#include "kernels/conv/blocking.h"
#include "kernels/conv/product.h"

namespace ingot::kernels::conv {
namespace {

// Each pointer is at the group's first channel.
struct Operands {
  const std::int8_t* image;
  const std::int8_t* weights;
  const std::int32_t* bias;
  std::int8_t* output;
  Requantizer requantize;
};

void convolve_portable(const Tile& t, const Operands& o) {
  const std::int32_t padding = t.p.padding();
  const std::int32_t zero_point = t.p.weight_zero_point();
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    for (std::uint32_t n = 0; n < t.p.outputs(); ++n) {
      const std::int8_t* column = o.weights + t.layout.column(n);
      auto sum = static_cast<std::uint32_t>(o.bias != nullptr ? o.bias[n] : 0);  // It wraps.
      t.patches.for_each_run(
          o.image, pixel, stretch, [&](std::uint32_t k, std::uint32_t count, const std::int8_t* x) {
            for (std::uint32_t i = 0; i < count; ++i) {
              sum += static_cast<std::uint32_t>((x != nullptr ? x[i] : padding) *
                                                (column[t.layout.row(k + i)] - zero_point));
            }
          });
      o.output[pixel * t.output_stride + n] =
          o.requantize(static_cast<std::int32_t>(sum), t.first_output + n);
    }
  });
}

void convolve_by_strips(const Tile& t, const Operands& o, const matmul::Int8Loops& loops,
                        std::byte* scratch) {
  matmul::Int8Block block{.rows = 0,
                          .columns = t.p.outputs(),
                          .depth = t.layout.padded_rows(),
                          .a = scratch,
                          .b = o.weights,
                          .b_zero_point = t.p.weight_zero_point(),
                          .bias = o.bias,
                          .c = nullptr,
                          .c_stride = t.output_stride,
                          .requantizer = &o.requantize,
                          .first_channel = t.first_output};
  const std::size_t size = loops.staged_input_bytes;
  const std::int8_t padding = t.p.padding();
  if (block.depth != t.patches.depth())
    std::fill_n(scratch, std::min(loops.rows, t.pixels.size()) * size * block.depth, std::byte{0});
  t.patches.for_each(t.pixels, [&](std::uint32_t pixel, const Stretch& stretch) {
    std::byte* row = scratch + block.rows * size * block.depth;
    t.patches.for_each_run(o.image, pixel, stretch,
                           [&](std::uint32_t k, std::uint32_t count, const std::int8_t* x) {
                             x != nullptr ? loops.stage(x, count, row + k * size)
                                          : loops.stage_copies(padding, count, row + k * size);
                           });
    if (++block.rows < loops.rows && pixel + 1 < t.pixels.end) return;
    block.c = o.output + (pixel + 1 - block.rows) * t.output_stride;
    loops.multiply(block);
    block.rows = 0;
  });
}

}  // namespace

void convolve_int8(const Call& call, const Tile& tile) {
  const Operands operands{
      call.in<std::int8_t>(0) + tile.first_input, call.in<std::int8_t>(1) + tile.first_weight,
      tile.p.has_bias() ? call.in<std::int32_t>(2) + tile.first_output : nullptr,
      call.out<std::int8_t>() + tile.first_output,
      requantizer_of(*tile.p.requantization(), call, 3)};
  const matmul::Int8Loops* loops = matmul::int8_loops_for(call.isa);
  if (loops != nullptr && tile.layout.width == matmul::kInt8Width &&
      tile.layout.depth_log2 == matmul::kInt8DepthLog2 &&
      call.scratch.size() >= int8_patch_bytes(tile.pixels.size(), tile.patches.depth())) {
    convolve_by_strips(tile, operands, *loops, call.scratch.data());
  } else {
    convolve_portable(tile, operands);
  }
}

}  // namespace ingot::kernels::conv
