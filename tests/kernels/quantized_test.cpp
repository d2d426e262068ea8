// Tests the int8 kernels of the elementwise, reduce and softmax families.
#include "tests/kernels/quantized.h"

#include <numeric>

#include "kernels/elementwise/quantized_generated.h"
#include "kernels/reduce/reduce_generated.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot::testing {
namespace {

using Int8s = std::vector<std::int8_t>;

TEST_CASE("quantised add, sub, mul and prelu follow their definitions") {
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const Kernel& kernel =
        *std::array{&kernels::elementwise_qadd_i8, &kernels::elementwise_qsub_i8,
                    &kernels::elementwise_qmul_i8, &kernels::elementwise_qprelu_i8}[seed % 4];
    const bool sums = seed % 4 < 2;
    const int sign = seed % 4 == 1 ? -1 : 1;
    const auto width = static_cast<std::int32_t>(dice.size(1, 37));
    const std::int32_t b_stride = dice.one_of({0, 1});
    const Int8s a = dice.int8s(3 * width);
    const Int8s b = dice.int8s(b_stride != 0 ? width : 1);
    const TestRequantization output(1, 1, dice);
    const bool rounds_twice = output.params.rounding() == fb::Rounding::Twice;
    fb::QuantizedElementwiseT p{
        .axes = {{3, width, 0, 0}, {static_cast<std::uint32_t>(width), 1, b_stride, 0}},
        .a_zero_point = dice.int8(),
        .b_zero_point = dice.int8(),
        .requantization = output.params};
    std::vector<float> reals;
    for (const int shift : {sums ? 0 : 1, -1, sums ? -19 : -7}) {
      const auto fraction =
          static_cast<std::int32_t>(dice.flip() ? 1 << 30 : dice.between(1 << 30, INT32_MAX));
      reals.push_back(std::ldexp(static_cast<float>(fraction), shift - 31));
      p.multipliers.push_back(rounds_twice ? fraction : std::bit_cast<std::int32_t>(reals.back()));
      p.shifts.push_back(shift);
    }
    const auto scale = [&](std::int64_t x, std::size_t i) {
      return rounds_twice ? round_twice_plainly(x, p.multipliers[i], p.shifts[i])
                          : std::llrint(static_cast<float>(x) * reals[i]);
    };

    Int8s expected;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const std::int64_t x = a[i] - p.a_zero_point;
      const std::int64_t y = b[i % b.size()] - p.b_zero_point;
      std::int64_t result = seed % 4 == 3 && x >= 0 ? scale(x, 0) : scale(x * y, 2);
      if (sums && rounds_twice) result = scale(scale(x << 20, 0) + sign * scale(y << 20, 1), 2);
      if (sums && !rounds_twice)
        result =
            std::llrint(static_cast<float>(x) * reals[0] + static_cast<float>(sign * y) * reals[1]);
      expected.push_back(static_cast<std::int8_t>(std::clamp<std::int64_t>(
          result + output.params.zero_point(), output.params.min(), output.params.max())));
    }
    const KernelCase test{kernel, serialize_params(p),           {to_bytes(a), to_bytes(b)}, 0,
                          0,      "seed " + std::to_string(seed)};
    check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
  }
}

TEST_CASE("a look-up replaces every byte") {
  Dice dice(1);
  for (const std::uint32_t count : {1, 15, 16, 17, 31, 32, 33, 9001}) {
    const fb::LookupT p{.count = count, .table = dice.integers<std::uint8_t>(256, 0, 255)};
    auto x = dice.integers<std::uint8_t>(count, 0, 255);
    const KernelCase test{kernels::elementwise_lookup_8, serialize_params(p), {to_bytes(x)}};
    for (std::uint8_t& byte : x) byte = p.table[byte];
    check_same(test, run_everywhere(test), {{}, to_bytes(x)}, "the definition");
  }
}

TEST_CASE("a quantised sum follows its definition") {
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    fb::ReduceT p{.outer = dice.size(1, 3),
                  .count = dice.size(1, 70),
                  .inner = dice.flip() ? 1 : dice.size(2, 70),
                  .input_zero_point = dice.int8()};
    const TestRequantization requantize(1, 100.0 * p.count, dice);
    p.requantization = requantize.params;
    const Int8s x = dice.int8s(std::size_t{p.outer} * p.count * p.inner);
    Int8s expected;
    for (std::size_t line = 0; line < x.size() / p.count; ++line) {
      std::int64_t sum = 0;
      for (std::size_t i = 0; i < p.count; ++i)
        sum += x[(line / p.inner * p.count + i) * p.inner + line % p.inner] - p.input_zero_point;
      expected.push_back(requantize(sum, 0));
    }
    const KernelCase test{
        kernels::reduce_qsum_i8,
        serialize_params(p),
        {to_bytes(x), to_bytes(requantize.multipliers), to_bytes(requantize.shifts)}};
    check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
  }
}

TEST_CASE("int8 softmax gives the nearest step") {
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const double step = dice.one_of({0.001, 0.03, 0.2, 5.0});
    const bool is_long = seed % 20 == 0;
    const fb::QuantizedSoftmaxT p{
        .lines = is_long ? 1U : 3U,
        .count = is_long ? 20'000 : dice.size(1, 40),
        .requantization = {dice.flip() ? fb::Rounding::Twice : fb::Rounding::HalfEven, false, -128,
                           -128, 127}};
    std::vector<std::int32_t> powers(256);
    for (int d = 0; d < 256; ++d)
      powers[d] = static_cast<std::int32_t>(std::exp(-d * step) * INT32_MAX);
    const Int8s x = dice.int8s(std::size_t{p.lines} * p.count);
    const auto y = as<std::int8_t>(
        run_everywhere({kernels::softmax_i8, serialize_params(p), {to_bytes(x), to_bytes(powers)}})
            .output);
    double worst = 0;
    for (std::size_t first = 0; first < x.size(); first += p.count) {
      double sum = 0;
      for (std::size_t i = first; i < first + p.count; ++i) sum += std::exp(x[i] * step);
      for (std::size_t i = first; i < first + p.count; ++i)
        worst = std::max(worst,
                         std::abs(std::min(256 * std::exp(x[i] * step) / sum, 255.0) - 128 - y[i]));
    }
    CHECK(worst < 0.51);
  }
}

}  // namespace
}  // namespace ingot::testing
