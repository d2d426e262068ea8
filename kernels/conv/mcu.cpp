// Int8 convolution on a microcontroller. It copies a few patches at a time into the strip, and
// multiplies them by the weights as a matrix product.
#include "kernels/conv/mcu.h"

#include "kernels/conv/product.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/mcu/bytes.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::conv {

namespace {

void convolve(const matmul::McuProduct& product, const matmul::PairJob& job,
              const fb::Window& window, const Patch& patch, Range pixels) {
  for_each_strip(product, window, patch, pixels, [&](std::uint32_t rows, std::size_t first_result) {
    product.multiply_strip(job, rows, first_result);
  });
}

}  // namespace

bool convolve_int8_on_mcu(const Call& call, const Tile& t) {
  const std::int8_t* const weights = call.in<std::int8_t>(1) + t.first_weight;
  if (!mcu_variant_takes<kInt8Variants>(t.problem(call.scratch)) ||
      (mcu::kIsa == Isa::kDsp && !mcu::is_word_aligned(weights)))
    return false;
  const Patch patch{call.in<std::int8_t>(0) + t.first_input, t.p.inputs(),
                    t.p.inputs() * t.p.groups(), t.p.padding()};
  const std::int8_t weight_zero_point = t.p.weight_zero_point();
  const Range channels{t.first_output + t.outputs.begin, t.first_output + t.outputs.end};
  const Requantizer requantize = requantizer_of(*t.p.requantization(), call, 3);
  const mcu::Output output(call.out<std::int8_t>(), t.output_stride, call.in<std::int32_t>(2),
                           requantize, channels);
  const matmul::McuProduct product{t.layout.rows,
                                   weights + std::size_t{t.outputs.begin} * t.layout.padded_rows(),
                                   weight_zero_point,
                                   channels,
                                   output,
                                   call.scratch.data()};

  matmul::PairJob job;
  product.prepare(job);
  convolve(product, job, *t.p.window(), patch, t.pixels);
  output.finish(t.pixels.begin * output.stride + channels.begin, t.pixels.size(), channels.size());
  return true;
}

}  // namespace ingot::kernels::conv
#endif
