// Tests the arithmetic that the microcontrollers' variants share, and the sizes, alignments and
// factors at which those variants change course. Each kernel is compared with its portable code.
#include <cmath>
#include <numeric>

#include "kernels/copy/copy_generated.h"
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/recurrent/integer_lstm_generated.h"
#include "kernels/recurrent/mcu_activations.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

// With no such variant there is little to compare, and each case would cost a shader.
constexpr int kMcuRounds = mcu::kHasVariant ? 200 : 4;

TEST_CASE("the branch-free activations give the bits of the portable ones for every input") {
  using namespace kernels::recurrent;
  std::size_t wrong = 0;
  for (std::int32_t x = INT16_MIN; x <= INT16_MAX; ++x) {
    wrong += mcu::largest_lane(logistic_of(mcu::spread(x), 3)) != fixed::logistic(x, 3);
    for (int bits = 0; bits <= 6; ++bits) {
      wrong +=
          mcu::largest_lane(tangent_of(mcu::spread(x), bits)) != fixed::hyperbolic_tangent(x, bits);
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("rounding by bits agrees with the C library at and beside every tie") {
  for (int halves = -1023; halves <= 1023; ++halves) {
    const float tie = static_cast<float>(halves) / 2;
    for (const float x : {std::nextafter(tie, -1e9F), tie, std::nextafter(tie, 1e9F)}) {
      REQUIRE(round_by_bits<true>(x) == std::lrint(x));
      REQUIRE(round_by_bits<false>(x) == std::lround(x));
    }
  }
  for (const float large : {512.0F, 1e4F, 3e38F, INFINITY}) {
    CHECK(round_by_bits<true>(large) >= 512);
    CHECK(round_by_bits<false>(-large) <= -512);
  }
  CHECK(round_by_bits<true>(NAN) <= -512);
}

TEST_CASE("a product of fractions has the bits of the 64-bit one") {
  Dice dice(1);
  const auto draw = [&] {
    const auto any = static_cast<std::int32_t>(dice.between(INT32_MIN + 1, INT32_MAX));
    return dice.one_of<std::int32_t>({any, any, any >> 14, any | 0xFFFF, INT32_MAX, -INT32_MAX});
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::int32_t x = draw();
    const std::int32_t m = draw();
    const auto exact = static_cast<std::int32_t>((std::int64_t{x} * m + (1 << 30)) >> 31);
    REQUIRE(multiply_fraction(x, m) == exact);
    REQUIRE(mcu::largest_lane(mcu::Factor(m, -3)(mcu::spread(x))) == shift_right_rounded(exact, 3));
  }
}

#if defined(INGOT_RISCV)
TEST_CASE("an estimated product rounds as float32 does, at and beside ties and for any factor") {
  Dice dice(5);
  for (int round = 0; round < 30'000; ++round) {
    const auto usual = static_cast<std::int32_t>(dice.between(96 << 23, 130 << 23));
    const auto any = static_cast<std::int32_t>(dice.between(INT32_MIN, INT32_MAX));
    const auto bits =
        dice.one_of<std::int32_t>({usual, usual, usual & -(1 << 21), any, 0x7F80'0000});
    const double tie =
        (static_cast<double>(dice.between(-260, 260)) + 0.5) / std::bit_cast<float>(usual);
    const auto near = static_cast<std::int32_t>(std::clamp(tie, -2e9, 2e9) + dice.between(-2, 2));
    const auto x = dice.one_of<std::int32_t>({near, near, any, any >> dice.size(0, 31)});
    const std::int32_t zero_point = dice.int8();
    INFO(x, " times the float ", bits);
    REQUIRE(static_cast<std::int8_t>(mcu::EvenRequantizer(bits, 0, zero_point)(x)) ==
            std::clamp<std::int32_t>(scale_rounding_to_even(x, bits) + zero_point, -128, 127));
  }
}

TEST_CASE("a sum that rounds to even has the portable bits for every pair of inputs") {
  std::vector<std::int8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), INT8_MIN);
  const auto check = [&](const Kernel& kernel, float a_scale, float b_scale) {
    const fb::QuantizedElementwiseT p{
        .axes = {{256, 1, 0, 0}, {256, 0, 1, 0}},
        .a_zero_point = 127,
        .b_zero_point = -128,
        .multipliers = {std::bit_cast<std::int32_t>(a_scale), std::bit_cast<std::int32_t>(b_scale),
                        0},
        .shifts = {0, 0, 0},
        .requantization = {fb::Rounding::HalfEven, false, -3, -128, 127}};
    CHECK(run_everywhere({kernel, serialize_params(p), {to_bytes(bytes), to_bytes(bytes)}}).status);
  };
  check(kernels::elementwise_qadd_i8, 0.7F, 0.3F);
  check(kernels::elementwise_qsub_i8, 7.9F, -7.7F);
}
#endif

TEST_CASE("an integer LSTM of any width takes factors that shrink, enlarge or saturate") {
  Dice dice(2);
  const auto factor = [&](int usual) -> fb::GateFactor {
    return {static_cast<std::int32_t>(dice.between(1 << 30, INT32_MAX)),
            dice.one_of({usual, usual, usual, -31, 0, 1, 14})};
  };
  for (int round = 0; round < kMcuRounds; ++round) {
    fb::IntegerLstmT p{.batch = dice.size(1, 2),
                       .width = dice.size(1, 70),
                       .cell_integer_bits = static_cast<std::uint8_t>(dice.size(0, 6)),
                       .cell_limit = dice.one_of<std::uint16_t>({32768, 9000}),
                       .hidden = factor(-23),
                       .hidden_zero_point = dice.int8()};
    for (std::uint32_t count = dice.size(3, 4); count > 0; --count)
      p.gates.emplace_back(factor(-2), factor(-3), factor(0), factor(0), 1);
    const std::size_t units = std::size_t{p.batch} * p.width;
    const auto sums = [&] {
      const std::int32_t most = dice.one_of<std::int32_t>({3, 200'000, 200'000, INT32_MAX});
      return to_bytes(dice.integers<std::int32_t>(units * p.gates.size(), -most, most));
    };
    const Bytes cell = to_bytes(dice.integers<std::int16_t>(units, INT16_MIN, INT16_MAX));
    for (const Kernel* kernel :
         {&kernels::recurrent_lstm_cell_i16, &kernels::recurrent_lstm_hidden_i8})
      CHECK(run_everywhere({*kernel, serialize_params(p), {sums(), sums(), cell}}).status);
  }
}

TEST_CASE("elementwise rows of any length take either input broadcast") {
  Dice dice(3);
  for (int round = 0; round < kMcuRounds; ++round) {
    const std::uint32_t count = dice.size(1, 40);
    const auto width = static_cast<std::int32_t>(count);
    const auto [a, b] = dice.one_of<std::array<std::int32_t, 2>>({{1, 1}, {1, 1}, {0, 1}, {1, 0}});
    const std::vector<fb::Axis> axes{{3, a != 0 ? width : 1, b != 0 ? width : 1, 0},
                                     {count, a, b, 0}};
    const std::vector inputs{to_bytes(dice.int8s(a != 0 ? 3 * count : 3)),
                             to_bytes(dice.int8s(b != 0 ? 3 * count : 3))};
    const Bytes plain = serialize_params(fb::ElementwiseT{.axes = axes});
    CHECK(run_everywhere({kernels::elementwise_max_i8, plain, inputs}).status);
    CHECK(run_everywhere({kernels::elementwise_min_i8, plain, inputs}).status);

    fb::QuantizedElementwiseT p{.axes = axes,
                                .a_zero_point = dice.int8(),
                                .b_zero_point = dice.int8(),
                                .requantization = {fb::Rounding::Twice, false, 3, -128, 127}};
    const bool multiplies = dice.flip();
    for (const int shift : {0, -1, multiplies ? -7 : -19}) {
      p.multipliers.push_back(static_cast<std::int32_t>(dice.between(0, INT32_MAX)));
      p.shifts.push_back(dice.one_of({shift, shift, -31, multiplies ? 15 : 0}));
    }
    const Kernel& kernel = multiplies ? kernels::elementwise_qmul_i8 : kernels::elementwise_qsub_i8;
    CHECK(run_everywhere({kernel, serialize_params(p), inputs}).status);
  }
}

TEST_CASE("a float clamp keeps NaN and the sign of zero, with one bound or two") {
  const std::vector<float> x{NAN, -NAN, -0.0F, 0, -1, 3, 7, INFINITY, -INFINITY, 1e-42F, -1e-42F};
  const auto count = static_cast<std::uint32_t>(x.size());
  const Bytes params = serialize_params(fb::ElementwiseT{.axes = {{count, 1, 0, 0}}});
  for (const float low : {0.0F, -2.0F}) {
    for (const float high : {INFINITY, 6.0F}) {
      const auto y = as<float>(
          run_everywhere({kernels::elementwise_clamp_f32,
                          params,
                          {to_bytes(x), to_bytes(std::vector{low}), to_bytes(std::vector{high})},
                          1e-30F})
              .output);
      for (std::size_t i = 0; i < x.size(); ++i) {
        const float expected = x[i] < low ? low : x[i] > high ? high : x[i];
        CHECK(std::bit_cast<std::int32_t>(y[i]) == std::bit_cast<std::int32_t>(expected));
      }
    }
  }
}

TEST_CASE("bytes are copied, transposed and filled at every length and alignment") {
  Dice dice(4);
  for (int round = 0; round < 2 * kMcuRounds; ++round) {
    const std::uint32_t rows = dice.size(1, 20);
    const std::uint32_t count = dice.size(1, 70);
    const auto pitch = [&](std::uint32_t least) {
      return static_cast<std::int32_t>(dice.flip() ? round_up(least, 4) : least + dice.size(0, 3));
    };
    fb::CopyT p{.origin = dice.one_of({0U, 0U, 1U, 2U}), .element_bytes = 1};
    const std::int32_t to = pitch(count);
    if (round % 4 == 0) p.axes = {{rows, pitch(count), to, 0}, {count, 1, 1, 0}};
    if (round % 4 == 1) p.axes = {{rows, 1, to, 0}, {count, pitch(rows), 1, 0}};
    if (round % 4 >= 2) p.axes = {{rows * count * 7, round % 2, 1, 0}};
    const Footprint footprint = measure(kernels::copy, serialize_params(p));
    const auto input = dice.int8s(static_cast<std::size_t>(footprint.inputs[0].bytes()));
    std::vector<std::byte> expected(static_cast<std::size_t>(footprint.output.bytes()), kJunk);
    const fb::Axis down = p.axes.size() == 2 ? p.axes[0] : fb::Axis(1, 0, 0, 0);
    for (std::size_t y = 0; y < down.count(); ++y) {
      for (std::size_t x = 0; x < p.axes.back().count(); ++x) {
        expected[y * down.b() + x] =
            static_cast<std::byte>(input[p.origin + y * down.a() + x * p.axes.back().a()]);
      }
    }
    CHECK((run_everywhere({kernels::copy, serialize_params(p), {to_bytes(input)}}).output ==
           to_bytes(expected)));
  }
}

}  // namespace
}  // namespace ingot::testing
