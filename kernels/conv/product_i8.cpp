// Int8 convolution: the portable definition, and the outer loops for SIMD.
#include "kernels/conv/stage.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/matmul/sum_products.h"

namespace ingot::kernels::conv {
namespace {

// The operands of an int8 convolution. Each pointer is already offset to the tile's group.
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
    for (std::uint32_t n = t.outputs.begin; n < t.outputs.end; ++n) {
      const std::int8_t* column = o.weights + t.layout.column(n);
      // The accumulator is unsigned so that it wraps on overflow.
      auto sum = static_cast<std::uint32_t>(o.bias != nullptr ? o.bias[n] : 0);
      t.patches.for_each_run(
          o.image, pixel, stretch,
          [&](std::uint32_t k, std::uint32_t count, const std::int8_t* x)
              __attribute__((noinline)) {
                if (x != nullptr)
                  sum += sum_products(x, 0, column, zero_point, t.layout, {k, k + count});
                for (std::uint32_t i = 0; x == nullptr && i < count; ++i)
                  sum += static_cast<std::uint32_t>(padding *
                                                    (column[t.layout.row(k + i)] - zero_point));
              });
      o.output[pixel * t.output_stride + n] =
          o.requantize(static_cast<std::int32_t>(sum), t.first_output + n);
    }
  });
}

void convolve_by_blocks(const Tile& t, const Operands& o, const matmul::Int8Loops& loops,
                        std::span<std::byte> scratch) {
  const Stage<std::int8_t> stage(
      t, o.image, {loops.packing.staged_bytes, loops.stage, loops.stage_copies, t.p.padding()},
      scratch);

  stage.for_each_block(t.pixels, [&](std::uint32_t pixel, const matmul::Rows& patches) {
    loops.multiply({.a = patches,
                    .columns = t.outputs.size(),
                    .b = o.weights + t.layout.column(t.outputs.begin),
                    .b_zero_point = t.p.weight_zero_point(),
                    .b_is_symmetric = t.p.weights_are_symmetric(),
                    .bias = o.bias != nullptr ? o.bias + t.outputs.begin : nullptr,
                    .c = o.output + pixel * t.output_stride + t.outputs.begin,
                    .c_stride = t.output_stride,
                    .requantizer = &o.requantize,
                    .first_channel = t.first_output + t.outputs.begin});
  });
}

}  // namespace

[[gnu::noinline]] void convolve_int8(const Call& call, const Tile& tile) {
  const Operands operands{
      call.in<std::int8_t>(0) + tile.first_input, call.in<std::int8_t>(1) + tile.first_weight,
      tile.p.has_bias() ? call.in<std::int32_t>(2) + tile.first_output : nullptr,
      call.out<std::int8_t>() + tile.first_output,
      requantizer_of(*tile.p.requantization(), call, 3)};

  const matmul::Int8Loops* loops =
      matmul::int8_loops_for(call.isa, tile.p.outputs(), tile.layout.rows);
  if (loops == nullptr || !variant_takes(kInt8Variants, call.isa, tile.problem(call.scratch)))
    return convolve_portable(tile, operands);
  convolve_by_blocks(tile, operands, *loops, call.scratch);
}

}  // namespace ingot::kernels::conv
