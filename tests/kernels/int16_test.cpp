// Tests the kernels for int16 activations against their definitions.
#include <cmath>

#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/int16/variants.h"
#include "tests/kernels/quantized.h"
#include "tests/kernels/windows.h"

namespace ingot::testing {
namespace {

using Int16s = std::vector<std::int16_t>;
using fb::WideRounding::HalfEven, fb::WideRounding::HalfUp, fb::WideRounding::Twice;

// One draw in four has only extremes, which make a 32-bit sum overflow soonest.
Int16s int16s(Dice& dice, std::size_t count) {
  Int16s values = dice.integers<std::int16_t>(count, INT16_MIN, INT16_MAX);
  if (dice.between(0, 3) == 0) {
    for (std::int16_t& value : values) value = value < 30'000 ? INT16_MIN : INT16_MAX;
  }
  return values;
}

struct WideFactor {
  // Draws a factor that brings `typical` to about the range of an int16. Half are powers of two,
  // which often give ties.
  WideFactor(Dice& dice, fb::WideRounding own, double typical) : rounding(own) {
    const int power = std::ilogb(20'000 / typical) + dice.one_of({0, 0, 1, -3});
    const int bits = rounding == Twice ? 31 : 15;
    multiplier = static_cast<std::int32_t>(
        dice.flip() ? 1 << (bits - 1) : dice.between(1 << (bits - 1), (1LL << bits) - 1));
    shift = rounding == Twice ? power : 15 - power;
  }

  std::int64_t operator()(std::int64_t sum) const {
    if (rounding == Twice)
      return round_twice_plainly(static_cast<std::int32_t>(sum), multiplier, shift);
    const std::int64_t product = sum * multiplier;
    const std::int64_t below = product >> shift;
    const std::int64_t twice_rest = 2 * (product - (below << shift));
    const std::int64_t one = std::int64_t{1} << shift;
    return below +
           (twice_rest > one || (twice_rest == one && (rounding == HalfUp || below % 2 != 0)) ? 1
                                                                                              : 0);
  }

  fb::WideRounding rounding;
  std::int32_t multiplier;
  std::int32_t shift;
};

fb::WideRequantization draw_wide(Dice& dice) {
  return {dice.one_of({Twice, HalfUp, HalfEven}), dice.flip(),
          dice.one_of<std::int16_t>({0, 0, -9000}),
          dice.one_of<std::int16_t>({INT16_MIN, INT16_MIN, 0}),
          dice.one_of<std::int16_t>({INT16_MAX, 12'000})};
}

std::int16_t limited(const fb::WideRequantization& r, std::int64_t scaled) {
  return static_cast<std::int16_t>(
      std::clamp<std::int64_t>(scaled + r.zero_point(), r.min(), r.max()));
}

struct Int16Layer {
  Int16Layer(Dice& dice, int turn, bool depthwise) : is_depthwise(depthwise), window(dice) {
    p = {.groups = is_depthwise ? dice.one_of({2U, 7U, 16U, 35U}) : dice.one_of({1U, 1U, 2U}),
         .inputs = is_depthwise ? 1 : dice.size(1, 9),
         .outputs = is_depthwise ? 1 : dice.size(1, 11),
         .has_bias = dice.flip()};
    if (!is_depthwise && turn % 4 == 0) {
      // A matrix product, which may be deeper than one 32-bit sum or wider than one block.
      const std::uint32_t rows = dice.size(1, 7);
      window.params = {1, {1, 1, 1, 1, 1, 0}, {rows, rows, 1, 1, 1, 0}};
      std::tie(p.inputs, p.outputs) =
          dice.one_of<std::pair<std::uint32_t, std::uint32_t>>({{1201, 5}, {480, 3}, {33, 70}});
    }
    p.window = window.params;
  }

  std::size_t channels() const { return std::size_t{p.groups} * p.outputs; }
  std::size_t depth() const { return window.taps() * p.inputs; }
  std::size_t image_size() const { return window.inputs() * p.groups * p.inputs; }
  std::size_t scratch_bytes() const {
    return 3 * static_cast<std::size_t>(
                   kernels::int16::patch_bytes(static_cast<std::uint32_t>(depth() * p.groups)));
  }

  // Returns the sum of the products for the result `at`.
  template <typename Sum>
  Sum sum(std::size_t at, const auto& x, const auto& weights) const {
    const std::size_t n = at % channels();
    Sum total = 0;
    for (std::size_t tap = 0; tap < window.taps(); ++tap) {
      const auto source = window.source(at / channels(), tap);
      for (std::size_t c = 0; c < p.inputs; ++c) {
        const Sum input =
            source ? static_cast<Sum>(x[(*source * p.groups + n / p.outputs) * p.inputs + c])
                   : p.padding;
        total += input *
                 (weights[is_depthwise ? tap * channels() + n : n * depth() + tap * p.inputs + c] -
                  p.weight_zero_point);
      }
    }
    return total;
  }

  bool is_depthwise;
  TestWindow window;
  fb::Int16ConvT p;
};

void check_int16_layer(Dice& dice, const Kernel& kernel, Int16Layer layer, const auto& weights) {
  fb::Int16ConvT& p = layer.p;
  const fb::WideRequantization r = draw_wide(dice);
  p.requantization = r;
  p.padding = dice.one_of<std::int16_t>({0, 0, -777});
  p.has_narrow_sums = dice.flip();
  if (sizeof weights[0] == 1) p.weight_zero_point = dice.one_of<std::int8_t>({0, 0, 127, -19});
  const Int16s x = int16s(dice, layer.image_size());
  const auto bias =
      dice.integers<std::int64_t>(p.has_bias ? layer.channels() : 0, -3'000'000, 3'000'000);
  const double typical =
      std::ldexp(std::sqrt(layer.depth()), 14 + 8 * static_cast<int>(sizeof weights[0]) - 2);
  std::vector<WideFactor> factors;
  std::array<std::vector<std::int32_t>, 2> stored;
  for (std::size_t n = 0; n < (r.per_channel() ? layer.channels() : 1); ++n) {
    const WideFactor& factor = factors.emplace_back(dice, r.rounding(), typical);
    const int more = p.has_narrow_sums && r.rounding() != Twice ? 16 : 0;
    stored[0].push_back(factor.multiplier << more);
    stored[1].push_back(factor.shift + more);
  }
  Int16s y;
  for (std::size_t at = 0; at < layer.window.outputs() * layer.channels(); ++at) {
    const std::size_t n = at % layer.channels();
    const auto sum = layer.sum<std::int64_t>(at, x, weights) + (p.has_bias ? bias[n] : 0);
    y.push_back(limited(
        r, factors[n % factors.size()](p.has_narrow_sums ? static_cast<std::int32_t>(sum) : sum)));
  }
  CHECK(run_everywhere(
            {kernel,
             serialize_params(p),
             {to_bytes(x), to_bytes(weights),
              p.has_narrow_sums ? to_bytes(std::vector<std::int32_t>(bias.begin(), bias.end()))
                                : to_bytes(bias),
              to_bytes(stored[0]), to_bytes(stored[1])},
             0,
             layer.scratch_bytes()})
            .output == to_bytes(y));
}

TEST_CASE("int16 convolutions follow their definition") {
  Dice dice(1);
  for (int turn = 0; turn < 48; ++turn) {
    const Int16Layer dense(dice, turn, false);
    check_int16_layer(dice, kernels::int16_conv, dense,
                      dice.int8s(dense.channels() * dense.depth() + 32));
    if (turn % 3 != 0) continue;
    check_int16_layer(dice, kernels::int16_conv_i16, dense,
                      int16s(dice, dense.channels() * dense.depth()));
    const Int16Layer depthwise(dice, turn, true);
    check_int16_layer(dice, kernels::int16_depthwise, depthwise,
                      dice.int8s(depthwise.channels() * depthwise.depth()));
  }
}

TEST_CASE("a float image that is quantised patch by patch keeps 14 bits, at any scale") {
  Dice dice(2);
  for (int turn = 0; turn < 16; ++turn) {
    Int16Layer layer(dice, turn, turn % 3 == 1);
    layer.p.has_residual = dice.flip();
    layer.p.min = dice.one_of({-INFINITY, 0.0F});
    const float size = dice.one_of({1.0F, 1e-12F, 3e20F});
    const std::vector<float> x = dice.floats(layer.image_size(), size);
    const auto weights =
        dice.int8s(layer.channels() * layer.depth() + (layer.is_depthwise ? 0 : 32));
    const std::vector<float> scales = dice.floats(
        layer.channels(), 1 / (128 * size * std::sqrt(static_cast<float>(layer.depth()))));
    const std::vector<float> bias = dice.floats(layer.p.has_bias ? layer.channels() : 0);
    std::vector<float> y = dice.floats(layer.window.outputs() * layer.channels());
    KernelCase test{layer.is_depthwise ? kernels::int16_depthwise_f32 : kernels::int16_conv_f32,
                    serialize_params(layer.p),
                    {to_bytes(x),
                     to_bytes(weights),
                     to_bytes(bias),
                     to_bytes(scales),
                     {},
                     layer.p.has_residual ? to_bytes(y) : Bytes()},
                    1e-6F,
                    layer.scratch_bytes()};
    for (std::size_t at = 0; at < y.size(); ++at) {
      const std::size_t n = at % layer.channels();
      const double sum =
          layer.sum<double>(at, x, weights) * scales[n] + (bias.empty() ? 0 : bias[n]);
      y[at] = std::max(static_cast<float>(sum) + (layer.p.has_residual ? y[at] : 0), layer.p.min);
    }
    const Outcome got = run_everywhere(test);
    test.tolerance = 0x1p-14F;
    check_same(test, got, {{}, to_bytes(y)}, "the definition");
  }
}

TEST_CASE("only a patch that is not finite gives NaN") {
  const fb::Int16ConvT p{.window = {1, {1, 1, 1, 1, 1, 0}, {4, 4, 1, 1, 1, 0}}, .inputs = 2};
  const std::vector<float> x{1, INFINITY, 0, 0, NAN, 1, 3, 0.5F};
  const std::vector<float> y = as<float>(
      run_everywhere({kernels::int16_conv_f32,
                      serialize_params(p),
                      {to_bytes(x), Bytes(34, std::byte{2}), {}, to_bytes(std::array{0.25F})},
                      1e-6F,
                      256})
          .output);
  CHECK((std::isnan(y[0]) && y[1] == 0 && std::isnan(y[2]) && y[3] == 1.75F));
}

TEST_CASE("int16 pooling follows its definition") {
  Dice dice(3);
  for (int turn = 0; turn < 18; ++turn) {
    const TestWindow window(dice);
    const fb::WideRequantization r = draw_wide(dice);
    const WideFactor factor(dice, r.rounding(), 60'000);
    const fb::Int16PoolT p{.window = window.params,
                           .channels = dice.one_of({1U, 5U, 16U, 37U}),
                           .fold = static_cast<fb::Int16Fold>(turn % 3),
                           .input_zero_point = dice.one_of<std::int16_t>({0, -20'000}),
                           .multiplier = factor.multiplier,
                           .shift = factor.shift,
                           .requantization = r};
    const Int16s x = int16s(dice, window.inputs() * p.channels);
    Int16s y;
    for (std::size_t at = 0; at < window.outputs() * p.channels; ++at) {
      std::int64_t sum = 0;
      std::int64_t largest = INT16_MIN;
      std::int64_t taps = 0;
      for (std::size_t tap = 0; tap < window.taps(); ++tap) {
        const auto source = window.source(at / p.channels, tap);
        if (!source) continue;
        sum += x[*source * p.channels + at % p.channels];
        largest = std::max<std::int64_t>(largest, x[*source * p.channels + at % p.channels]);
        ++taps;
      }
      const std::int64_t mean =
          std::llround(static_cast<double>(sum) / std::max(static_cast<double>(taps), 1.0));
      y.push_back(
          limited(r, std::array{largest, mean, factor(sum - taps * p.input_zero_point)}[turn % 3]));
    }
    CHECK(run_everywhere({kernels::int16_pool, serialize_params(p), {to_bytes(x)}}).output ==
          to_bytes(y));
  }
}

TEST_CASE("functions of two int16 inputs follow their definitions") {
  const std::array all{&kernels::int16_add, &kernels::int16_sub, &kernels::int16_mul,
                       &kernels::int16_prelu, &kernels::int16_squared_difference};
  Dice dice(4);
  for (std::size_t turn = 0; turn < 25; ++turn) {
    const std::size_t kind = turn % all.size();
    const fb::WideRequantization r = draw_wide(dice);
    const bool is_twice = r.rounding() == Twice;
    const std::array f{WideFactor(dice, r.rounding(), 2e5), WideFactor(dice, r.rounding(), 2e5),
                       WideFactor(dice, r.rounding(), kind < 2 && !is_twice ? 3e4 : 2e8)};
    const std::uint32_t count = dice.size(1, 45);
    const std::int32_t stride = dice.one_of({1, 1, 0});
    const fb::Int16BinaryT p{.axes = {{count, 1, stride, 0}},
                             .a_zero_point = static_cast<std::int16_t>(is_twice ? 0 : -30'000),
                             .b_zero_point = static_cast<std::int16_t>(is_twice ? 0 : 123),
                             .multipliers = {f[0].multiplier, f[1].multiplier, f[2].multiplier},
                             .shifts = {f[0].shift, f[1].shift, f[2].shift},
                             .requantization = r};
    const Int16s first = int16s(dice, count);
    const Int16s second = int16s(dice, stride != 0 ? count : 1);
    Int16s y;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t a = first[i] - p.a_zero_point;
      const std::int64_t b = second[i % second.size()] - p.b_zero_point;
      const int sign = kind == 0 ? 1 : -1;
      WideFactor shift = f[2];
      shift.multiplier = 1;
      const std::int64_t sum = is_twice ? f[2](f[0](a << 15) + sign * f[1](b << 15))
                                        : shift(a * f[0].multiplier + sign * b * f[1].multiplier);
      y.push_back(limited(r, std::array{sum, sum, f[2](a * b), a >= 0 ? f[0](a) : f[2](a * b),
                                        f[2]((f[0](a) - f[1](b)) * (f[0](a) - f[1](b)))}[kind]));
    }
    CHECK(run_everywhere({*all[kind], serialize_params(p), {to_bytes(first), to_bytes(second)}})
              .output == to_bytes(y));
  }
}

template <typename In, typename Out>
void check_rescale(Dice& dice, const Kernel& kernel) {
  for (const auto& [rounding, is_leaky] :
       {std::pair(Twice, false), std::pair(Twice, true), std::pair(HalfEven, true)}) {
    const double typical =
        std::ldexp(20'000.0, 8 * (static_cast<int>(sizeof(In)) - std::min<int>(sizeof(Out), 2)));
    const WideFactor positive(dice, rounding, typical);
    const std::array f{positive, is_leaky ? WideFactor(dice, rounding, typical) : positive};
    const fb::Int16RescaleT p{.count = 37,
                              .rounding = rounding,
                              .input_zero_point = 5,
                              .multiplier = f[0].multiplier,
                              .shift = f[0].shift,
                              .negative_multiplier = f[1].multiplier,
                              .negative_shift = f[1].shift,
                              .zero_point = -3,
                              .min = std::numeric_limits<Out>::min(),
                              .max = std::numeric_limits<Out>::max() - 1};
    const auto x = dice.integers<In>(p.count, std::numeric_limits<In>::min() + 5,
                                     std::numeric_limits<In>::max());
    std::vector<Out> y;
    y.reserve(x.size());
    for (const In each : x)
      y.push_back(static_cast<Out>(
          std::clamp<std::int64_t>(f[each < 5 ? 1 : 0](each - 5) - 3, p.min, p.max)));
    CHECK(run_everywhere({kernel, serialize_params(p), {to_bytes(x)}}).output == to_bytes(y));
  }
}

TEST_CASE("a change of scale follows its definition, for every pair of types") {
  Dice dice(5);
  check_rescale<std::int16_t, std::int16_t>(dice, kernels::int16_rescale);
  check_rescale<std::int8_t, std::int16_t>(dice, kernels::int16_from_i8);
  check_rescale<std::uint16_t, std::int16_t>(dice, kernels::int16_from_u16);
  check_rescale<std::int32_t, std::int16_t>(dice, kernels::int16_from_i32);
  check_rescale<std::int16_t, std::int8_t>(dice, kernels::int16_to_i8);
  check_rescale<std::int16_t, std::uint16_t>(dice, kernels::int16_to_u16);
  check_rescale<std::int16_t, std::int32_t>(dice, kernels::int16_to_i32);
}

Int16s table_of(std::size_t entries, auto function) {
  Int16s table;
  for (std::size_t i = 0; i < entries; ++i)
    table.push_back(
        static_cast<std::int16_t>(std::min(std::round(function(static_cast<double>(i))), 32767.0)));
  return table;
}

// tests/peers/tflite_int16.py holds the next two to TensorFlow Lite's bits.
TEST_CASE("interpolated functions are near the true ones") {
  Dice dice(6);
  Int16s x = dice.integers<std::int16_t>(99, INT16_MIN, INT16_MAX);
  x.insert(x.end(), {INT16_MIN, -1, 0, INT16_MAX});
  const Int16s rises = table_of(256, [](double i) { return 65536 * logistic(i / 24) - 32768; });
  const auto check = [&](const Kernel& kernel, const Int16s& table, auto exact) {
    const fb::Int16CurveT p{
        .count = static_cast<std::uint32_t>(x.size()), .multiplier = 20'480, .shift = 12};
    const Int16s y = as<std::int16_t>(
        run_everywhere({kernel, serialize_params(p), {to_bytes(x), to_bytes(table)}}).output);
    for (std::size_t i = 0; i < x.size(); ++i) CHECK(std::abs(y[i] - exact(x[i])) <= 3);
  };
  check(kernels::int16_sigmoid, rises, [](double q) { return 32768 * logistic(5 * q / 12288); });
  check(kernels::int16_tanh, rises, [](double q) { return 32768 * std::tanh(5 * q / 12288); });
  check(kernels::int16_table, table_of(513, [](double i) { return 30'000 * std::sin(i / 100); }),
        [](double q) { return 30'000 * std::sin((q + 32768) / 12'800); });
}

TEST_CASE("a softmax with int16 results is near the true one") {
  Dice dice(7);
  Int16s tables = table_of(513, [](double i) { return 32768 * std::exp(i / 51.2 - 10); });
  std::ranges::copy(table_of(513, [](double i) { return 32768 / (1 + i / 512); }),
                    std::back_inserter(tables));
  std::vector<std::int32_t> powers;
  powers.reserve(256);
  for (int below = 0; below < 256; ++below)
    powers.push_back(static_cast<std::int32_t>(INT32_MAX * std::exp(-below / 40.0)));
  for (const std::uint32_t count : {1U, 5U, 38U}) {
    const Bytes params = serialize_params(
        fb::Int16SoftmaxT{.lines = 3, .count = count, .multiplier = 1 << 30, .shift = 1});
    const auto check = [&](const Kernel& kernel, const auto& x, const Bytes& table, double step,
                           double unit, double zero) {
      const Int16s y =
          as<std::int16_t>(run_everywhere({kernel, params, {to_bytes(x), table}}).output);
      for (std::size_t i = 0; i < x.size(); ++i) {
        double sum = 0;
        for (std::size_t j = i - i % count; j < i - i % count + count; ++j)
          sum += std::exp(step * (x[j] - x[i]));
        CHECK(std::abs(y[i] - zero - unit / sum) <= 4);
      }
    };
    check(kernels::int16_softmax, dice.integers<std::int16_t>(3 * count, -20'000, 20'000),
          to_bytes(tables), 10.0 / 65536, 32768, 0);
    check(kernels::int16_softmax_i8, dice.int8s(3 * count), to_bytes(powers), 1 / 40.0, 65536,
          INT16_MIN);
  }
}

TEST_CASE("floats are quantised to int16 by both rules, and saturate") {
  const std::vector<float> x{0.25F, -1.25F, 700.75F, 1e9F, -1e9F, NAN};
  const auto quantized = [&](const Kernel& kernel) {
    return as<std::int16_t>(
        run_everywhere(
            {kernel,
             serialize_params(fb::ElementwiseT{.axes = {{6, 1, 0, 0}}}),
             {to_bytes(x), to_bytes(std::array{0.5F}), to_bytes(std::array{std::int32_t{10}})}})
            .output);
  };
  CHECK(quantized(kernels::elementwise_quantize_even_i16) ==
        Int16s{10, 8, 1412, INT16_MAX, INT16_MIN, INT16_MIN});
  CHECK(quantized(kernels::elementwise_quantize_away_i16) ==
        Int16s{11, 7, 1412, INT16_MAX, INT16_MIN, INT16_MIN});
}

}  // namespace
}  // namespace ingot::testing
