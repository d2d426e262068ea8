// Tests the convolution, depthwise and Winograd kernels on random windows, groups and zero points.
#include "kernels/conv/blocking.h"
#include "kernels/conv/conv_generated.h"
#include "kernels/conv/winograd_generated.h"
#include "kernels/depthwise/depthwise_generated.h"
#include "tests/kernels/packed.h"
#include "tests/kernels/quantized.h"
#include "tests/kernels/windows.h"

namespace ingot::testing {
namespace {

#ifndef INGOT_TEST_SEEDS
#define INGOT_TEST_SEEDS 200
#endif
constexpr std::uint32_t kSeeds = INGOT_TEST_SEEDS;

struct Layer {
  Layer(Dice& dice, bool is_depthwise)
      : window(dice.flip() ? TestWindow(dice) : TestWindow::usual(dice)),
        groups(is_depthwise ? dice.size(1, 35) : dice.one_of({1, 1, 2, 3})),
        inputs(is_depthwise ? 1 : dice.one_of({1, 2, 3, 4, 7, 8, 45})),
        outputs(is_depthwise ? dice.one_of({1, 1, 1, 2, 3, 8})
                             : dice.one_of({1, 3, 8, 9, 16, 23, 133})),
        has_bias(dice.flip()) {
    if (outputs > 100) groups = 1;
    if (pixels() > 200 && !is_depthwise)
      std::tie(inputs, outputs) =
          std::pair(std::min<std::uint32_t>(inputs, 4U), std::min<std::uint32_t>(outputs, 9U));
  }

  std::uint32_t depth() const { return static_cast<std::uint32_t>(window.taps()) * inputs; }
  std::uint32_t channels() const { return groups * outputs; }
  std::uint32_t pixels() const { return static_cast<std::uint32_t>(window.outputs()); }
  std::size_t image_size() const { return window.inputs() * groups * inputs; }

  // The reference convolution of the image `x` with the weights `w`, which are laid out as
  // [group][depth][outputs]. For each output it sums `term(input, weight)`, where `input` is empty
  // on padding. `finish(sum, channel)` then gives the output element.
  template <typename T, typename Term, typename Finish>
  Outcome define(const std::vector<T>& x, const std::vector<T>& w, Term term, Finish finish) const {
    std::vector<T> y;
    for (std::size_t pixel = 0; pixel < pixels(); ++pixel) {
      std::vector<double> sums(channels());
      for (std::size_t k = 0; k < depth(); ++k) {
        const std::optional<std::size_t> source = window.source(pixel, k / inputs);
        for (std::size_t n = 0; n < channels(); ++n) {
          const std::size_t group = n / outputs;
          sums[n] +=
              term(source ? std::optional(x[(*source * groups + group) * inputs + k % inputs])
                          : std::nullopt,
                   w[(group * depth() + k) * outputs + n % outputs]);
        }
      }
      for (std::size_t n = 0; n < channels(); ++n) y.push_back(finish(sums[n], n));
    }
    return {{}, to_bytes(y)};
  }

  template <typename T>
  Bytes tap_by_tap(const std::vector<T>& w) const {
    std::vector<T> moved;
    for (std::size_t k = 0; k < depth(); ++k) {
      for (std::size_t n = 0; n < channels(); ++n)
        moved.push_back(w[(n / outputs * depth() + k) * outputs + n % outputs]);
    }
    return to_bytes(moved);
  }

  // Returns the size of scratch memory to test with: at random, either what the compiler would
  // reserve or only enough for three output pixels. A Cortex-M variant has one fixed size.
  std::size_t scratch_bytes(Dice& dice, std::size_t element_bytes) const {
    if (!kHasVariants)
      return static_cast<std::size_t>(
          kernels::matmul::mcu_strip_bytes(kernels::matmul::kMcuInt8, depth()));
    return static_cast<std::size_t>(kernels::conv::copy_bytes(
        window.params, dice.flip() ? pixels() : 3, inputs * element_bytes));
  }

  fb::ConvT conv(fb::Packing packing) const {
    return {.window = window.params,
            .groups = groups,
            .inputs = inputs,
            .outputs = outputs,
            .packing = packing,
            .has_bias = has_bias};
  }
  fb::DepthwiseT depthwise() const {
    return {
        .window = window.params, .channels = groups, .multiplier = outputs, .has_bias = has_bias};
  }

  TestWindow window;
  std::uint32_t groups;
  std::uint32_t inputs;
  std::uint32_t outputs;
  bool has_bias;
};

void check_floats(std::uint32_t seed, bool is_depthwise) {
  Dice dice(seed);
  const Layer layer(dice, is_depthwise);
  const std::vector<float> x = dice.floats(layer.image_size());
  const std::vector<float> w = dice.floats(std::size_t{layer.depth()} * layer.channels());
  const std::vector<float> bias = dice.floats(layer.has_bias ? layer.channels() : 0);
  const auto residual = dice.floats(
      !is_depthwise && dice.flip() ? std::size_t{layer.pixels()} * layer.channels() : 0);
  const float min = dice.one_of({-INFINITY, 0.0F});
  const float max = dice.one_of({INFINITY, 1.5F});
  const auto bounded = [&](auto params) {
    params.min = min;
    params.max = max;
    if constexpr (requires { params.has_residual; }) params.has_residual = !residual.empty();
    return serialize_params(params);
  };
  const fb::Packing packing =
      dice.one_of<fb::Packing>({{16, 0}, {16, 0}, {8, 0}, {8, 0}, {1, 0}, {24, 0}, {5, 1}});
  const KernelCase test{
      is_depthwise ? kernels::depthwise_f32 : kernels::conv_f32,
      is_depthwise ? bounded(layer.depthwise()) : bounded(layer.conv(packing)),
      {to_bytes(x),
       is_depthwise ? layer.tap_by_tap(w)
                    : to_bytes(pack_plainly(w, layer.depth(), layer.outputs, packing)),
       to_bytes(bias),
       {},
       {},
       to_bytes(residual)},
      2e-5F,
      is_depthwise ? 0 : layer.scratch_bytes(dice, sizeof(float)),
      "seed " + std::to_string(seed)};
  const Outcome expected = layer.define(
      x, w,
      [](std::optional<float> value, float weight) { return double{value.value_or(0)} * weight; },
      [&, at = std::size_t{0}](double sum, std::size_t n) mutable {
        if (!residual.empty()) sum += residual[at++];
        return std::clamp(static_cast<float>(sum + (bias.empty() ? 0 : bias[n])), min, max);
      });
  check_same(test, run_everywhere(test), expected, "the definition");
}

// A usual layer has a bias and weights with no zero point. The first 80 of them also have the usual
// requantisation.
void check_int8(std::uint32_t seed, bool is_depthwise, bool is_usual = false) {
  Dice dice(seed);
  Layer layer(dice, is_depthwise);
  layer.has_bias |= is_usual;
  if (is_usual && is_depthwise) {
    layer.window = TestWindow::three_by_three(dice);
    layer.groups = dice.size(1, 5);
  }
  const std::vector<std::int8_t> x = dice.int8s(layer.image_size());
  std::vector<std::int8_t> w = dice.int8s(std::size_t{layer.depth()} * layer.channels());
  const bool is_symmetric = dice.flip();
  if (is_symmetric) std::ranges::replace(w, -128, -127);
  const auto bias = dice.integers<std::int32_t>(layer.has_bias ? layer.channels() : 0, -9999, 9999);
  TestRequantization requantize(layer.channels(), 2e4 * std::sqrt(layer.depth()), dice);
  if (is_usual && seed < 80) requantize.make_usual(dice);
  const auto x_zero = dice.one_of<std::int8_t>({0, -128, 127, dice.int8()});
  const auto w_zero =
      is_usual ? std::int8_t{0} : dice.one_of<std::int8_t>({0, 0, -128, 127, dice.int8()});
  const fb::Packing packing = dice.one_of<fb::Packing>(
      {own_int8_packing(), own_int8_packing(), own_int8_packing(), {8, 2}, {1, 0}, {3, 1}});

  fb::ConvT conv = layer.conv(packing);
  fb::DepthwiseT depthwise = layer.depthwise();
  conv.weights_are_symmetric = is_symmetric;
  conv.padding = depthwise.input_zero_point = x_zero;
  conv.weight_zero_point = depthwise.weight_zero_point = w_zero;
  conv.requantization = depthwise.requantization = requantize.params;
  const KernelCase test{
      is_depthwise ? kernels::depthwise_i8 : kernels::conv_i8,
      is_depthwise ? serialize_params(depthwise) : serialize_params(conv),
      {to_bytes(x),
       is_depthwise ? layer.tap_by_tap(w)
                    : to_bytes(pack_plainly(w, layer.depth(), layer.outputs, packing)),
       to_bytes(bias), to_bytes(requantize.multipliers), to_bytes(requantize.shifts)},
      0,
      is_depthwise ? 0 : layer.scratch_bytes(dice, 2),
      "seed " + std::to_string(seed)};
  const Outcome expected = layer.define(
      x, w,
      [&](std::optional<std::int8_t> value, std::int8_t weight) {
        return (value.value_or(x_zero) - (is_depthwise ? x_zero : 0)) * (weight - w_zero);
      },
      [&](double sum, std::size_t n) {
        return requantize(std::llround(sum) + (bias.empty() ? 0 : bias[n]), n);
      });
  check_same(test, run_everywhere(test), expected, "the definition");
}

TEST_CASE("float32 convolution follows its definition") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) check_floats(seed, false);
}

TEST_CASE("int8 convolution follows its definition") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) check_int8(seed, false);
}

TEST_CASE("float32 depthwise convolution follows its definition") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) check_floats(seed, true);
}

TEST_CASE("int8 depthwise convolution follows its definition") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) check_int8(seed, true);
}

TEST_CASE("the usual int8 layers follow their definitions") {
  for (std::uint32_t seed = 0; seed < 40; ++seed) check_int8(seed, false, /*is_usual=*/true);
  for (std::uint32_t seed = 0; seed < 100; ++seed) check_int8(seed, true, /*is_usual=*/true);
}

TEST_CASE("Winograd's transforms agree on every instruction set, at every edge") {
  Dice dice(5);
  for (int turn = 0; turn < 40; ++turn) {
    const auto sweep = [&]() -> fb::Sweep {
      return {dice.size(1, 11), dice.size(1, 11), 3, 1, 1, dice.size(0, 7)};
    };
    const fb::WinogradT p{.window = {dice.size(1, 2), sweep(), sweep()},
                          .channels = dice.size(1, 40),
                          .has_bias = dice.flip(),
                          .has_residual = dice.flip(),
                          .min = -2};
    for (const Kernel* kernel :
         {&kernels::conv_winograd_in_f32, &kernels::conv_winograd_out_f32,
          &kernels::conv_winograd2_in_f32, &kernels::conv_winograd2_out_f32}) {
      KernelCase test{*kernel, serialize_params(p), {}, 2e-5F};
      for (const Extent& input : measure(*kernel, test.params).inputs)
        test.inputs.push_back(
            to_bytes(dice.floats(static_cast<std::size_t>(input.elements.value()))));
      CHECK(std::ranges::all_of(as<float>(run_everywhere(test).output),
                                [](float x) { return std::abs(x) < 200; }));
    }
  }
}

TEST_CASE("a window whose positions would overflow does not open") {
  const fb::Sweep plain{4, 4, 1, 1, 1, 0};
  for (const fb::Sweep sweep : {fb::Sweep{4, 4, 1, 0, 1, 0},
                                {4, 4, 1, 1, 0, 0},
                                {4, 4, 0, 1, 1, 0},
                                {4, 3, 1, 1U << 30, 1, 0},
                                {4, 1, 3, 1, 1U << 30, 0},
                                {4, 4, 1, 1, 1, INT32_MAX}}) {
    Footprint footprint;
    const fb::ConvT conv{.window = {1, plain, sweep}, .packing = {1, 0}};
    CHECK_FALSE(kernels::conv_f32.measure(serialize_params(conv), footprint));
    CHECK_FALSE(kernels::depthwise_f32.measure(
        serialize_params(fb::DepthwiseT{.window = {1, sweep, plain}}), footprint));
  }
}

}  // namespace
}  // namespace ingot::testing
