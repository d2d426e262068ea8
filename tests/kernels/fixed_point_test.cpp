// Tests the kernels that use kernels/math/fixed_math.h against the same functions in real numbers.
// The tests in tests/compiler/tflite_* check that they round exactly as TensorFlow Lite does.
#include <numeric>

#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/math/fixed_math.h"
#include "kernels/softmax/softmax_generated.h"
#include "tests/kernels/quantized.h"

namespace ingot::testing {
namespace {

using Int8s = std::vector<std::int8_t>;
using Int32s = std::vector<std::int32_t>;

Int32s map_three(const Kernel& kernel, const Int32s& a, const Int32s& b, const Int32s& c) {
  const fb::ElementwiseT p{.axes = {{static_cast<std::uint32_t>(a.size()), 1, 1, 1}}};
  return as<std::int32_t>(
      run_everywhere({kernel, serialize_params(p), {to_bytes(a), to_bytes(b), to_bytes(c)}})
          .output);
}

// Applies `kernel` to every pair of int8 values. Returns a 256 x 256 table in which the first input
// varies by row and the second by column, each from -128 to 127.
Int8s map_all_pairs(const Kernel& kernel, fb::QuantizedElementwiseT p) {
  p.axes = {{256, 1, 0, 0}, {256, 0, 1, 0}};
  Int8s all(256);
  std::iota(all.begin(), all.end(), INT8_MIN);
  return as<std::int8_t>(
      run_everywhere({kernel, serialize_params(p), {to_bytes(all), to_bytes(all)}}).output);
}

TEST_CASE("the int16 logistic and tanh are close to the real ones for every input") {
  for (int bits = 0; bits <= 6; ++bits) {
    INFO(bits, " integer bits");
    double worst_logistic = 0;
    double worst_tangent = 0;
    for (std::int32_t x = INT16_MIN; x <= INT16_MAX; ++x) {
      const double real = std::ldexp(x, bits - 15);
      worst_logistic = std::max(
          worst_logistic, std::abs(fixed::logistic(x, bits) - 0x1p15 / (1 + std::exp(-real))));
      worst_tangent = std::max(
          worst_tangent, std::abs(fixed::hyperbolic_tangent(x, bits) - 0x1p15 * std::tanh(real)));
    }
    CHECK(worst_logistic < 8);
    CHECK(worst_tangent < 16);
  }
}

TEST_CASE("rescaling an int32 rounds twice") {
  Dice dice(1);
  const auto x = dice.integers<std::int32_t>(5000, -(1 << 20), 1 << 20);
  const auto multipliers = dice.integers<std::int32_t>(x.size(), 1 << 30, INT32_MAX);
  const auto shifts = dice.integers<std::int32_t>(x.size(), -31, 10);
  Int32s expected;
  for (std::size_t i = 0; i < x.size(); ++i)
    expected.push_back(
        static_cast<std::int32_t>(round_twice_plainly(x[i], multipliers[i], shifts[i])));
  CHECK(map_three(kernels::elementwise_rescale_i32, x, multipliers, shifts) == expected);
}

TEST_CASE("dividing by a root is right to a step, for squares of any size") {
  Dice dice(1);
  const auto x = dice.integers<std::int32_t>(5000, -1000, 1000);
  const auto shifts = dice.integers<std::int32_t>(x.size(), 0, 7);
  auto squares = dice.integers<std::int32_t>(x.size(), 0, INT32_MAX);
  for (std::size_t i = 0; i < x.size(); ++i) squares[i] >>= static_cast<int>(i % 32);
  squares[0] = INT32_MIN;
  const Int32s y = map_three(kernels::elementwise_over_root_i32, x, squares, shifts);
  double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double real =
        std::ldexp(x[i], shifts[i]) / std::sqrt(std::max<std::int32_t>(squares[i], 1));
    worst = std::max(worst, std::abs(y[i] - real));
  }
  CHECK(worst < 1);
}

TEST_CASE("a quantised squared difference follows its definition") {
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    Dice dice(seed);
    const fb::QuantizedElementwiseT p{
        .a_zero_point = dice.int8(),
        .b_zero_point = dice.int8(),
        .multipliers = dice.integers<std::int32_t>(3, 1 << 30, INT32_MAX),
        .shifts = {-1, dice.one_of({-1, -3}), dice.one_of({-16, -20})},
        .requantization = {fb::Rounding::Twice, false, dice.int8(), -128, 100}};
    const auto scale = [&](std::int64_t x, std::size_t i) {
      return round_twice_plainly(x, p.multipliers[i], p.shifts[i]);
    };
    Int8s expected;
    for (int i = 0; i < 1 << 16; ++i) {
      const std::int64_t difference = scale((i / 256 - 128 - p.a_zero_point) * 128, 0) -
                                      scale((i % 256 - 128 - p.b_zero_point) * 128, 1);
      expected.push_back(static_cast<std::int8_t>(std::min<std::int64_t>(
          scale(difference * difference, 2) + p.requantization.zero_point(), 100)));
    }
    CHECK(map_all_pairs(kernels::elementwise_qsquared_difference_i8, p) == expected);
  }
}

TEST_CASE("a quantised quotient is the nearest step, and saturates on a zero divisor") {
  for (const int shift : {-31, -6, 0, 5, 12, 31}) {
    INFO("shift ", shift);
    Dice dice(static_cast<std::uint32_t>(shift));
    const fb::QuantizedElementwiseT p{
        .a_zero_point = dice.int8(),
        .b_zero_point = dice.int8(),
        .multipliers = dice.integers<std::int32_t>(3, 1 << 30, INT32_MAX),
        .shifts = {0, 0, shift},
        .requantization = {fb::Rounding::Twice, false, dice.int8(), -128, 127}};
    const Int8s y = map_all_pairs(kernels::elementwise_qdiv_i8, p);
    double worst = 0;
    for (int i = 0; i < 1 << 16; ++i) {
      const int a = i / 256 - 128 - p.a_zero_point;
      const int b = i % 256 - 128 - p.b_zero_point;
      const double real = a == 0 ? 0 : std::ldexp(p.multipliers[2], shift - 31) * a / b;
      const double held = std::clamp(real + p.requantization.zero_point(), -128.0, 127.0);
      worst = std::max(worst, std::abs(y[i] - held));
    }
    CHECK(worst < 0.501);
  }
}

TEST_CASE("quantised quotients and squared differences take only two roundings") {
  const fb::QuantizedElementwiseT p{
      .axes = {{1, 1, 1, 0}},
      .multipliers = {0, 0, 0},
      .shifts = {0, 0, 0},
      .requantization = {fb::Rounding::HalfEven, false, 0, -128, 127}};
  Footprint footprint;
  CHECK(kernels::elementwise_qmul_i8.measure(serialize_params(p), footprint));
  CHECK(!kernels::elementwise_qdiv_i8.measure(serialize_params(p), footprint));
  CHECK(!kernels::elementwise_qsquared_difference_i8.measure(serialize_params(p), footprint));
}

TEST_CASE("int8 log softmax gives the nearest step, also where its sum outgrows an int32") {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const double step = std::array{0.001, 0.03, 0.2, 5.0}[seed % 4];
    const fb::QuantizedLogSoftmaxT p{.lines = 3, .count = seed < 4 ? 20'000 : dice.size(1, 40)};
    Int32s powers;
    Int32s exponents;
    for (int d = 0; d < 256; ++d) {
      powers.push_back(static_cast<std::int32_t>(std::exp(-d * step) * INT32_MAX));
      exponents.push_back(static_cast<std::int32_t>(std::max(-d * step, -32.0) * 0x1p26));
    }
    const Int8s x = dice.int8s(std::size_t{p.lines} * p.count);
    const auto y =
        as<std::int8_t>(run_everywhere({kernels::softmax_log_i8,
                                        serialize_params(p),
                                        {to_bytes(x), to_bytes(powers), to_bytes(exponents)}})
                            .output);
    double worst = 0;
    for (std::size_t first = 0; first < x.size(); first += p.count) {
      double sum = 0;
      for (std::size_t i = first; i < first + p.count; ++i) sum += std::exp(x[i] * step);
      for (std::size_t i = first; i < first + p.count; ++i) {
        const double real = std::max(127 + 16 * (x[i] * step - std::log(sum)), -128.0);
        worst = std::max(worst, std::abs(y[i] - real));
      }
    }
    CHECK(worst < 0.51);
  }
}

}  // namespace
}  // namespace ingot::testing
