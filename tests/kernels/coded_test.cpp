// Tests the kernels for coded weights against a plain convolution with the decoded weights.
#include <cmath>

#include "kernels/coded/variants.h"
#include "kernels/math/float16.h"
#include "tests/kernels/quantized.h"
#include "tests/kernels/windows.h"

namespace ingot::testing {
namespace {

using fb::WeightCode::Float16, fb::WeightCode::Int4;

struct CodedLayer {
  CodedLayer(Dice& dice, int turn) : is_depthwise(turn % 5 == 4), window(dice) {
    c = {.groups = is_depthwise ? dice.one_of({2U, 9U, 37U}) : dice.one_of({1U, 1U, 2U}),
         .inputs = is_depthwise ? 1 : dice.one_of({1U, 3U, 4U, 8U}),
         .outputs = is_depthwise ? dice.size(1, 2) : dice.one_of({1U, 3U, 8U, 19U}),
         .packing = {1, 0},
         .has_bias = dice.flip()};
    if (turn % 5 < 2) {
      // A matrix product. The deepest takes several slabs, and several sums of DSP's loop for one
      // row.
      const std::uint32_t rows = dice.one_of({1U, 1U, 2U, 4U, 7U});
      window.params = {1, {1, 1, 1, 1, 1, 0}, {rows, rows, 1, 1, 1, 0}};
      c.groups = 1;
      std::tie(c.inputs, c.outputs) = dice.one_of<std::pair<std::uint32_t, std::uint32_t>>(
          {{1028, 18}, {67, 70}, {36, 33}, {5, 2}});
      is_matmul = true;
    }
    c.window = window.params;
  }

  std::uint32_t channels() const { return c.groups * c.outputs; }
  std::uint32_t columns() const { return is_depthwise ? channels() : c.outputs; }
  std::uint32_t depth() const { return static_cast<std::uint32_t>(window.taps()) * c.inputs; }
  std::size_t image_size() const { return window.inputs() * c.groups * c.inputs; }

  // Returns the sum for the result `at`. `weights` is [channels][depth].
  double sum(std::size_t at, const auto& x, const auto& weights, double padding = 0,
             double zero_point = 0) const {
    const std::size_t n = at % channels();
    double total = 0;
    for (std::size_t tap = 0; tap < window.taps(); ++tap) {
      const auto source = window.source(at / channels(), tap);
      for (std::size_t i = 0; i < c.inputs; ++i) {
        const double input =
            source ? x[(*source * c.groups + n / c.outputs) * c.inputs + i] : padding;
        total += (input - zero_point) * weights[n * depth() + tap * c.inputs + i];
      }
    }
    return total;
  }

  Bytes params(fb::CodedT p) const {
    p.conv = std::make_unique<fb::ConvT>(c);
    return serialize_params(p);
  }

  // Returns the most scratch that a variant for this machine, or any microcontroller's, wants.
  std::size_t scratch_bytes(const auto& table) const {
    const Layout layout{depth(), c.packing.width(), c.packing.depth_log2()};
    std::uint64_t most = 0;
    for (const auto& variant : table) {
      if (kHasVariants || (variant.needs & features_of(mcu::kIsa)) != 0)
        most = std::max(
            most, variant.scratch_bytes({{layout, c.window, c.inputs, c.groups}, c.outputs}, 64));
    }
    return static_cast<std::size_t>(most);
  }

  bool is_depthwise;
  bool is_matmul = false;
  TestWindow window;
  fb::ConvT c;
};

// Returns the `codes`, which are [channels][depth], in the panels that coded.fbs describes.
Bytes in_panels(const CodedLayer& layer, fb::WeightCode code,
                const std::vector<std::int16_t>& codes) {
  Bytes bytes;
  for (std::uint32_t first = 0; first < layer.channels();) {
    const std::uint32_t width =
        std::min<std::uint32_t>(16, layer.columns() - first % layer.columns());
    for (std::uint32_t k = 0; k < layer.depth(); k += code == Int4 ? 2 : 1) {
      for (std::size_t n = first; n < first + width; ++n) {
        const std::int16_t* own = &codes[n * layer.depth() + k];
        bytes.push_back(static_cast<std::byte>(
            code != Int4 ? own[0] : (own[0] & 15) | (k + 1 < layer.depth() ? own[1] * 16 : 0)));
        if (code == Float16) bytes.push_back(static_cast<std::byte>(own[0] >> 8));
      }
    }
    first += width;
  }
  bytes.resize(bytes.size() + 32, std::byte{0xFF});
  return bytes;
}

TEST_CASE("float convolutions with coded weights follow their definition") {
  Dice dice(1);
  for (int turn = 0; turn < 45; ++turn) {
    CodedLayer layer(dice, turn);
    layer.c.has_residual = !layer.is_depthwise && dice.flip();
    layer.c.min = dice.one_of({-INFINITY, 0.0F});
    fb::CodedT p;
    p.code = static_cast<fb::WeightCode>(turn % 3);
    p.block = dice.one_of({2U, 6U, 32U, 5000U});
    p.has_zero_points = p.code != Float16 && dice.flip();
    p.by_rows = layer.is_matmul && dice.flip();
    const std::int32_t limit = p.code == Int4 ? 8 : 128;
    const std::size_t blocks = p.code == Float16 ? 0 : divide_up(layer.depth(), p.block);
    const std::vector<float> scales =
        dice.floats(blocks * layer.channels(), 0.3F / static_cast<float>(limit));
    const auto zero_points =
        dice.integers<std::int8_t>(p.has_zero_points ? scales.size() : 0, -limit, limit - 1);
    auto codes = dice.integers<std::int16_t>(std::size_t{layer.channels()} * layer.depth(), -limit,
                                             limit - 1);
    // Half of the float16 layers have only subnormal weights, and large inputs to show them.
    const float size = p.code == Float16 && dice.flip() ? 1e-4F : 1;
    std::vector<float> weights = dice.floats(codes.size(), 0.5F * size);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      const std::size_t at = i % layer.depth() / p.block * layer.channels() + i / layer.depth();
      const kernels::Float16 half = kernels::halve(weights[i]);
      if (p.code == Float16) codes[i] = static_cast<std::int16_t>(half);
      weights[i] = p.code == Float16
                       ? kernels::widen(half)
                       : static_cast<float>(codes[i] - (p.has_zero_points ? zero_points[at] : 0)) *
                             scales[at];
    }
    const std::vector<float> x = dice.floats(layer.image_size(), 1 / size);
    const std::vector<float> bias = dice.floats(layer.c.has_bias ? layer.channels() : 0);
    std::vector<float> y = dice.floats(layer.window.outputs() * layer.channels());
    const KernelCase test{
        layer.is_depthwise ? kernels::coded_depthwise_f32 : kernels::coded_conv_f32,
        layer.params(p),
        {to_bytes(x), in_panels(layer, p.code, codes), to_bytes(bias), to_bytes(scales),
         to_bytes(zero_points), layer.c.has_residual ? to_bytes(y) : Bytes()},
        2e-5F,
        layer.is_depthwise ? layer.scratch_bytes(kernels::coded::kFloatDepthwiseVariants)
                           : layer.scratch_bytes(kernels::coded::kFloatVariants)};
    for (std::size_t at = 0; at < y.size(); ++at) {
      const double sum = layer.sum(at, x, weights) + (bias.empty() ? 0 : bias[at % bias.size()]);
      y[at] = std::max(static_cast<float>(sum) + (layer.c.has_residual ? y[at] : 0), layer.c.min);
    }
    check_same(test, run_everywhere(test), {{}, to_bytes(y)}, "the definition");
  }
}

TEST_CASE("int8 convolutions with int4 weights follow their definition, in every packing") {
  Dice dice(2);
  for (int turn = 0; turn < 75; ++turn) {
    CodedLayer layer(dice, turn);
    const Packing packing = kernels::conv::kInt8Variants[turn / 5 % 5].packing;
    if (!layer.is_depthwise) layer.c.packing = {packing.width, packing.depth_log2};
    layer.c.padding = dice.int8();
    TestRequantization requantize(layer.channels(), 400 * std::sqrt(layer.depth()), dice);
    if (dice.flip()) requantize.make_usual(dice);
    layer.c.requantization = requantize.params;
    const bool is_extreme = turn % 7 == 0;
    const auto weights = dice.integers<std::int8_t>(std::size_t{layer.channels()} * layer.depth(),
                                                    -8, is_extreme ? -8 : 7);
    const Layout layout = layer.is_depthwise ? Layout{layer.depth(), layer.channels()}
                                             : packing.layout(layer.depth());
    const std::size_t each = round_up<std::size_t>(layout.size(layer.columns()), 32);
    const std::size_t run =
        !layer.is_depthwise && packing.width << packing.depth_log2 >= 32 ? 16 : 4;
    Bytes codes(layer.channels() / layer.columns() * each / 2);
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      const std::uint32_t n = i / layer.depth();
      const std::size_t at = n / layer.columns() * each + layout.column(n % layer.columns()) +
                             layout.row(i % layer.depth());
      codes[at / (2 * run) * run + at % run] |=
          static_cast<std::byte>((weights[i] & 15) << (at / run % 2 * 4));
    }
    const std::vector<std::int8_t> x = dice.int8s(layer.image_size());
    const auto bias =
        dice.integers<std::int32_t>(layer.c.has_bias ? layer.channels() : 0, -2000, 2000);
    std::vector<std::int8_t> y;
    for (std::size_t at = 0; at < layer.window.outputs() * layer.channels(); ++at) {
      const double sum =
          layer.sum(at, x, weights, layer.c.padding, layer.is_depthwise ? layer.c.padding : 0);
      y.push_back(
          requantize(static_cast<std::int64_t>(sum) + (bias.empty() ? 0 : bias[at % bias.size()]),
                     at % layer.channels()));
    }
    fb::CodedT p;
    p.code = Int4;
    CHECK(run_everywhere({layer.is_depthwise ? kernels::coded_depthwise_i8 : kernels::coded_conv_i8,
                          layer.params(p),
                          {to_bytes(x), codes, to_bytes(bias), to_bytes(requantize.multipliers),
                           to_bytes(requantize.shifts)},
                          0,
                          layer.is_depthwise
                              ? layer.scratch_bytes(kernels::coded::kInt4DepthwiseVariants)
                              : layer.scratch_bytes(kernels::coded::kInt4Variants)})
              .output == to_bytes(y));
  }
}

}  // namespace
}  // namespace ingot::testing
