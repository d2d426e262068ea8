// Int8 convolution on a microcontroller. It copies a few patches at a time into the strip, and
// multiplies them by the weights as a matrix product.
#include "kernels/matmul/mcu.h"

#include "kernels/conv/product.h"
#include "kernels/entry/requantize_params.h"
#include "kernels/mcu/bytes.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::conv {

namespace {

// Where a group's inputs are, and how they are laid out in a patch.
struct Patch {
  const std::int8_t* image;
  std::uint32_t inputs;
  std::uint32_t channels_in_image;
  std::int8_t padding;
};

void convolve(const matmul::McuProduct& product, const matmul::PairJob& job,
              const fb::Window& window, const Patch& patch, Range pixels) {
  constexpr std::uint32_t kRows = matmul::kMcuInt8.staged_rows;
  const std::uint32_t inputs = patch.inputs;
  const std::uint32_t line = window.columns().taps() * inputs;
  Range rows;  // The rows of the strip that were staged last.
  for_each_stretch(window, patch.channels_in_image, pixels, [&](const Stretch& s) {
    const bool has_padding = s.taps() * inputs != product.depth;
    // If the taps of a window's row are adjacent in memory, they are copied as a single run.
    const std::uint32_t together = s.column_step == inputs ? s.tap_columns.size() : 1;
    const std::uint32_t apart = s.taps() == 0 ? 0 : together == 1 ? s.tap_columns.size() : 1;
    const std::uint32_t first = s.tap_rows.begin * line + s.tap_columns.begin * inputs;
    matmul::McuProduct::Runs runs{nullptr,    s.pixel_step, together * inputs, 0, s.tap_rows.size(),
                                  s.row_step, line};
    std::size_t corner = s.origin;
    for (std::uint32_t pixel = s.pixels.begin; pixel != s.pixels.end;) {
      rows = {rows.end, std::min(kRows, rows.end + s.pixels.end - pixel)};
      if (has_padding) product.fill(rows, patch.padding);
      for (std::uint32_t x = 0; x < apart; ++x) {
        runs.inputs = patch.image + corner + x * s.column_step;
        runs.first = first + x * inputs;
        product.stage(rows, runs);
      }
      pixel += rows.size();
      corner += rows.size() * s.pixel_step;
      if (rows.end != kRows && pixel != pixels.end) continue;
      product.multiply_strip(job, rows.end,
                             (pixel - rows.end) * product.output.stride + product.channels.begin);
      rows.end = 0;
    }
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
