// Tests the max and average pooling kernels against their definitions, on random windows.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/pool/pool_generated.h"
#include "tests/kernels/windows.h"

namespace ingot::testing {
namespace {

using Taps = std::vector<double>;

double largest(const Taps& taps) {
  if (std::ranges::any_of(taps, [](double x) { return std::isnan(x); })) return NAN;
  return taps.empty() ? -HUGE_VAL : std::ranges::max(taps);
}
double sum_of(const Taps& taps, double zero = 0) {
  return std::reduce(taps.begin(), taps.end()) - zero * static_cast<double>(taps.size());
}

fb::PoolT draw(Dice& dice, const TestWindow& window) {
  return {.window = window.params,
          .channels = dice.size(1, 21),
          .counts_padding = dice.flip(),
          .rows_after = dice.size(0, 2),
          .columns_after = dice.size(0, 2),
          .min = dice.one_of({-INFINITY, 0.0F}),
          .max = dice.one_of({INFINITY, 0.5F}),
          .lowest = dice.one_of<std::int8_t>({-128, -128, -7}),
          .highest = dice.one_of<std::int8_t>({127, 127, 60}),
          .input_zero_point = dice.one_of<std::int8_t>({0, -128, dice.int8()}),
          .output_zero_point = dice.one_of<std::int8_t>({0, -128, dice.int8()}),
          .scale = dice.one_of({1.0F, 0.3F, 2.5F})};
}

// Checks `kernel` against a reference. For each output, `rule(taps, n)` computes the expected value
// from the inputs under the window, without padding, and from the divisor that a mean would use.
template <typename T, typename Rule>
void check(const Kernel& kernel, const fb::PoolT& p, const TestWindow& window,
           const std::vector<T>& x, Rule rule) {
  constexpr bool kIsFloat = std::is_floating_point_v<T>;
  std::vector<T> y;
  for (std::size_t at = 0; at < window.outputs() * p.channels; ++at) {
    Taps taps;
    double padded = 0;
    for (std::size_t tap = 0; tap < window.taps(); ++tap) {
      if (const auto source = window.source(at / p.channels, tap))
        taps.push_back(x[*source * p.channels + at % p.channels]);
      const auto [row, column] = window.position(at / p.channels, tap);
      padded += row < p.window.rows().input() + p.rows_after &&
                        column < p.window.columns().input() + p.columns_after
                    ? 1
                    : 0;
    }
    const double result =
        rule(taps, std::max(p.counts_padding ? padded : static_cast<double>(taps.size()), 1.0));
    y.push_back(static_cast<T>(kIsFloat ? std::clamp<double>(result, p.min, p.max)
                                        : std::clamp<double>(result, p.lowest, p.highest)));
  }
  const KernelCase test{kernel, serialize_params(p), {to_bytes(x)}, kIsFloat ? 1e-6F : 0};
  check_same(test, run_everywhere(test), {{}, to_bytes(y)}, "the definition");
}

void check_int8(const fb::PoolT& p, const TestWindow& window, const std::vector<std::int8_t>& x) {
  check(kernels::pool_max_i8, p, window, x,
        [](const Taps& taps, double /*n*/) { return largest(taps); });
  check(kernels::pool_mean_i8, p, window, x, [&](const Taps& taps, double n) {
    return std::round(sum_of(taps, p.input_zero_point) / n) + p.output_zero_point;
  });
  check(kernels::pool_scaled_mean_i8, p, window, x, [&](const Taps& taps, double n) {
    const auto sum = static_cast<float>(sum_of(taps, p.input_zero_point));
    return double{std::rint(sum * (p.scale / static_cast<float>(n)))} + p.output_zero_point;
  });
}

TEST_CASE("pooling follows its definition") {
  for (std::uint32_t seed = 0; seed < 150; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const TestWindow window(dice);
    const fb::PoolT p = draw(dice, window);
    std::vector<float> x = dice.floats(window.inputs() * p.channels);
    x[seed % x.size()] = NAN;
    check(kernels::pool_max_f32, p, window, x,
          [](const Taps& taps, double /*n*/) { return largest(taps); });
    check(kernels::pool_mean_f32, p, window, x,
          [](const Taps& taps, double n) { return sum_of(taps) / n; });
    check_int8(p, window, dice.int8s(x.size()));
  }
}

TEST_CASE("an int8 mean over many taps rounds exactly, at and beside a tie") {
  Dice dice(1);
  TestWindow window(dice);
  for (const std::uint32_t taps : {2038, 2047, 2048, 2049, 5000}) {
    window.params = {1, {1, 1, 1, 1, 1, 0}, {taps, 1, taps, 1, 1, 0}};
    const fb::PoolT p{.window = window.params,
                      .channels = 9,
                      .input_zero_point = -128,
                      .output_zero_point = -128};
    std::vector<std::int8_t> x(taps * 9);
    for (std::uint32_t i = 0; i < x.size(); ++i) x[i] = i / 9 + 4 < taps / 2 + i % 9 ? 127 : 126;
    check_int8(p, window, x);
  }
}

}  // namespace
}  // namespace ingot::testing
