// Tests the elementwise kernels: float functions, integer arithmetic, broadcasting, casts and
// quantisation.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "kernels/elementwise/elementwise_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

constexpr float kInf = INFINITY;

template <typename... In>
Outcome run_dense(const Kernel& kernel, float tolerance, const std::vector<In>&... inputs) {
  const auto count = static_cast<std::uint32_t>(std::max({inputs.size()...}));
  const std::array<std::int32_t, 3> strides{(inputs.size() == count ? 1 : 0)...};
  const fb::ElementwiseT p{.axes = {{count, strides[0], strides[1], strides[2]}}};
  return run_everywhere({kernel, serialize_params(p), {to_bytes(inputs)...}, tolerance});
}

template <typename Out, typename... In>
std::vector<Out> map(const Kernel& kernel, const std::vector<In>&... inputs) {
  const Outcome outcome = run_dense(kernel, 0, inputs...);
  REQUIRE(outcome.status);
  return as<Out>(outcome.output);
}

// Returns `count` random floats of either sign, scaled by powers of two from 2^-30 to 2^8. A few
// are replaced by special values such as zero, infinity and NaN.
std::vector<float> spread_floats(std::size_t count, Dice& dice) {
  std::vector<float> values = dice.floats(count);
  for (float& value : values)
    value = std::ldexp(value,
                       static_cast<int>(dice.flip() ? dice.between(-30, 8) : dice.between(-1, 3)));
  for (const float special : {0.0F, kInf, -kInf, NAN, 1.0F, -1.0F, 88.7F, 89.0F, -87.0F, 3e38F})
    values[dice.size(0, count - 1)] = special;
  return values;
}

// Checks that each `got[i]` is within the relative error `bound` of `exact(i)`. An absolute error
// of 2^-126 is also allowed, so subnormal results may be flushed to zero.
void check_function(const Kernel& kernel, const std::vector<float>& got,
                    const std::function<double(std::size_t)>& exact, double bound) {
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto expected = static_cast<float>(exact(i));
    const bool is_same = got[i] == expected || (std::isnan(got[i]) && std::isnan(expected));
    if (is_same || std::abs(got[i] - exact(i)) <= bound * std::abs(exact(i)) + 0x1p-126) continue;
    FAIL(std::string(kernel.name), ": element ", i, " is ", got[i], ", not ", exact(i));
  }
  CHECK(!got.empty());
}

TEST_CASE("unary float functions are within a few units in the last place") {
  const std::pair<const Kernel*, double (*)(double)> functions[] = {
      {&kernels::elementwise_abs_f32, [](double x) { return std::abs(x); }},
      {&kernels::elementwise_sqrt_f32, [](double x) { return std::sqrt(x); }},
      {&kernels::elementwise_exp_f32, [](double x) { return std::exp(x); }},
      {&kernels::elementwise_log_f32, [](double x) { return std::log(x); }},
      {&kernels::elementwise_tanh_f32, [](double x) { return std::tanh(x); }},
      {&kernels::elementwise_erf_f32, [](double x) { return std::erf(x); }},
      {&kernels::elementwise_sigmoid_f32, [](double x) { return 1 / (1 + std::exp(-x)); }},
      {&kernels::elementwise_sin_f32, [](double x) { return std::sin(x); }},
      {&kernels::elementwise_cos_f32, [](double x) { return std::cos(x); }},
      {&kernels::elementwise_tan_f32, [](double x) { return std::tan(x); }},
      {&kernels::elementwise_asin_f32, [](double x) { return std::asin(x); }},
      {&kernels::elementwise_acos_f32, [](double x) { return std::acos(x); }},
      {&kernels::elementwise_atan_f32, [](double x) { return std::atan(x); }},
      {&kernels::elementwise_sinh_f32, [](double x) { return std::sinh(x); }},
      {&kernels::elementwise_cosh_f32, [](double x) { return std::cosh(x); }},
      {&kernels::elementwise_asinh_f32, [](double x) { return std::asinh(x); }},
      {&kernels::elementwise_acosh_f32, [](double x) { return std::acosh(x); }},
      {&kernels::elementwise_atanh_f32, [](double x) { return std::atanh(x); }},
      {&kernels::elementwise_floor_f32, [](double x) { return std::floor(x); }},
      {&kernels::elementwise_ceil_f32, [](double x) { return std::ceil(x); }},
      {&kernels::elementwise_round_f32, [](double x) { return std::nearbyint(x); }}};
  Dice dice(1);
  for (const auto& [kernel, exact] : functions) {
    for (const std::size_t count : {1, 3, 7, 8, 9, 17, 20'000}) {
      const std::vector<float> x = spread_floats(count, dice);
      check_function(
          *kernel, as<float>(run_dense(*kernel, 1e-6F, x).output),
          [&](std::size_t i) { return exact(x[i]); }, 1e-6);
    }
  }
}

TEST_CASE("binary float functions follow their definitions, with either side repeated") {
  const std::pair<const Kernel*, double (*)(double, double)> functions[] = {
      {&kernels::elementwise_add_f32, [](double x, double y) { return x + y; }},
      {&kernels::elementwise_sub_f32, [](double x, double y) { return x - y; }},
      {&kernels::elementwise_mul_f32, [](double x, double y) { return x * y; }},
      {&kernels::elementwise_div_f32, [](double x, double y) { return x / y; }},
      {&kernels::elementwise_min_f32,
       [](double x, double y) { return std::isnan(y) ? y : std::min(x, y); }},
      {&kernels::elementwise_max_f32,
       [](double x, double y) { return std::isnan(y) ? y : std::max(x, y); }},
      {&kernels::elementwise_prelu_f32, [](double x, double y) { return x < 0 ? x * y : x; }},
      {&kernels::elementwise_rem_f32, [](double x, double y) { return std::fmod(x, y); }},
      {&kernels::elementwise_pow_f32, [](double x, double y) { return std::pow(x, y); }}};
  Dice dice(2);
  for (const auto& [kernel, exact] : functions) {
    for (const auto& [x_count, y_count] :
         {std::pair(5000, 5000), std::pair(13, 1), std::pair(1, 9)}) {
      const std::vector<float> x = spread_floats(x_count, dice);
      const std::vector<float> y = y_count == 1 ? std::vector{0.75F} : spread_floats(y_count, dice);
      check_function(
          *kernel, as<float>(run_dense(*kernel, 1e-7F, x, y).output),
          [&](std::size_t i) { return exact(x[i % x.size()], y[i % y.size()]); },
          kernel == &kernels::elementwise_pow_f32 ? 3e-5 : 1e-7);
    }
  }
}

TEST_CASE("clamp and hard swish keep NaN") {
  const std::vector<float> x{-kInf, -3, -1.5F, 0, 1.5F, 3, 7, kInf, NAN};
  const auto clamped = as<float>(
      run_dense(kernels::elementwise_clamp_f32, 1e-7F, x, std::vector{0.0F}, std::vector{6.0F})
          .output);
  CHECK(std::vector(clamped.begin(), clamped.end() - 1) ==
        std::vector<float>{0, 0, 0, 0, 1.5F, 3, 6, 6});
  CHECK(std::isnan(clamped.back()));
  const auto swished = as<float>(run_dense(kernels::elementwise_hard_swish_f32, 1e-7F, x).output);
  CHECK(std::vector(swished.begin() + 1, swished.end() - 1) ==
        std::vector<float>{0, -0.375F, 0, 1.125F, 3, 7, kInf});
  CHECK(std::isnan(swished.back()));
}

TEST_CASE("inputs broadcast along any axes") {
  Dice dice(3);
  const auto a = dice.floats(std::size_t{40} * 11);  // Its shape is [40][1][11].
  const auto b = dice.floats(17);                    // Its shape is [1][17][1].
  const fb::ElementwiseT p{.axes = {{40, 11, 0, 0}, {17, 0, 1, 0}, {11, 1, 0, 0}}};
  const auto got =
      as<float>(run_everywhere(
                    {kernels::elementwise_sub_f32, serialize_params(p), {to_bytes(a), to_bytes(b)}})
                    .output);
  for (std::size_t i = 0; i < got.size(); ++i)
    REQUIRE(got[i] == a[i / (17 * 11) * 11 + i % 11] - b[i / 11 % 17]);
}

TEST_CASE("integer arithmetic wraps, and reports a division by zero") {
  using I = std::vector<std::int32_t>;
  const I a{7, -7, 7, -7, INT32_MIN, INT32_MAX};
  const I b{2, 2, -2, -2, -1, 2};
  CHECK(map<std::int32_t>(kernels::elementwise_add_i32, a, b) ==
        I{9, -5, 5, -9, INT32_MAX, INT32_MIN + 1});
  CHECK(map<std::int32_t>(kernels::elementwise_mul_i32, a, b) ==
        I{14, -14, -14, 14, INT32_MIN, -2});
  CHECK(map<std::int32_t>(kernels::elementwise_div_i32, a, b) ==
        I{3, -3, -3, 3, INT32_MIN, INT32_MAX / 2});
  CHECK(map<std::int32_t>(kernels::elementwise_rem_i32, a, b) == I{1, -1, 1, -1, 0, 1});
  CHECK(map<std::int32_t>(kernels::elementwise_mod_i32, a, b) == I{1, 1, -1, -1, 0, 1});
  CHECK(run_dense(kernels::elementwise_div_i32, 0, a, I{0}).status.code == Code::kDivisionByZero);
}

TEST_CASE("bitwise functions and whole powers are defined for every operand") {
  using I = std::vector<std::int32_t>;
  const I a{12, -1, 3, 2, -1, 5};
  const I b{10, 31, 32, -1, -3, 0};
  CHECK(map<std::int32_t>(kernels::elementwise_bit_and_i32, a, b) == I{8, 31, 0, 2, -3, 0});
  CHECK(map<std::int32_t>(kernels::elementwise_bit_or_i32, a, b) == I{14, -1, 35, -1, -1, 5});
  CHECK(map<std::int32_t>(kernels::elementwise_bit_xor_i32, a, b) == I{6, -32, 35, -3, 2, 5});
  CHECK(map<std::int32_t>(kernels::elementwise_shift_left_i32, a, b) ==
        I{12288, INT32_MIN, 0, 0, 0, 5});
  CHECK(map<std::int32_t>(kernels::elementwise_shift_right_i32, I{1024, 7, 7}, I{3, 32, 0}) ==
        I{128, 0, 7});
  CHECK(map<std::int32_t>(kernels::elementwise_pow_i32, I{3, -2, 2, -1, 0}, I{4, 31, -1, -3, 0}) ==
        I{81, INT32_MIN, 0, -1, 1});
}

TEST_CASE("every float16 survives a round trip, and the rest round to even") {
  using Halves = std::vector<std::uint16_t>;
  Halves finite(0x7C01);
  std::iota(finite.begin(), finite.end(), 0);
  CHECK(map<std::uint16_t>(kernels::elementwise_cast_f32_f16,
                           map<float>(kernels::elementwise_cast_f16_f32, finite)) == finite);
  CHECK(map<std::uint16_t>(kernels::elementwise_cast_f32_f16,
                           std::vector<float>{0x1.002p0F, 0x1.006p0F, -65520, 0x1p-25F,
                                              0x1.1p-25F}) == Halves{0x3C00, 0x3C02, 0xFC00, 0, 1});
}

TEST_CASE("casts saturate floats and truncate integers") {
  using U8 = std::vector<std::uint8_t>;
  const std::vector<float> x{-1.9F, 2.9F, 3e9F, -3e9F, NAN, 0};
  CHECK(map<std::int32_t>(kernels::elementwise_cast_f32_i32, x) ==
        std::vector<std::int32_t>{-1, 2, INT32_MAX, INT32_MIN, INT32_MIN, 0});
  CHECK(map<std::uint8_t>(kernels::elementwise_cast_f32_bool, x) == U8{1, 1, 1, 1, 1, 0});
  CHECK(map<std::uint8_t>(kernels::elementwise_cast_i32_u8,
                          std::vector<std::int32_t>{-1, 256, 7}) == U8{255, 0, 7});
  CHECK(map<float>(kernels::elementwise_cast_f16_f32,
                   std::vector<std::uint16_t>{0x3C00, 0xC100, 0x0001, 0x7BFF, 0xFC00}) ==
        std::vector<float>{1, -2.5F, 0x1p-24F, 65504, -kInf});
}

TEST_CASE("quantisation rounds halves by its own rule") {
  using I8 = std::vector<std::int8_t>;
  const std::vector<float> x{1, 3, -1, -3, 1000, -1000};
  const std::vector<float> scale{2};
  const std::vector<std::int32_t> zero_point{1};
  CHECK(map<std::int8_t>(kernels::elementwise_quantize_even_i8, x, scale, zero_point) ==
        I8{1, 3, 1, -1, 127, -128});
  CHECK(map<std::int8_t>(kernels::elementwise_quantize_away_i8, x, scale, zero_point) ==
        I8{2, 3, 0, -1, 127, -128});
  CHECK(map<float>(kernels::elementwise_dequantize_i8, I8{-128, 1, 5}, scale, zero_point) ==
        std::vector<float>{-258, 0, 8});
}

}  // namespace
}  // namespace ingot::testing
