// Tests the pass `fold_dead_channels`, which removes the channels of an int8 convolution whose
// weights are all zero.
#include "compiler/ops/ops.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

std::vector<std::int8_t> int8s(const Shape& shape, std::uint32_t seed) {
  std::vector<std::int8_t> values;
  for (const float x : random_floats(shape, seed).to_vector<float>())
    values.push_back(static_cast<std::int8_t>(x * 127));
  return values;
}

// Adds an int8 convolution with a ReLU, whose first `dead` filters have all-zero weights. The even
// channels have a negative bias, so a dead even channel outputs the zero point.
Value layer(Value x, std::int64_t outputs, std::int64_t taps, std::int64_t groups,
            std::int64_t dead) {
  const Shape shape{outputs, taps, taps, x->shape()[3] / groups};
  std::vector<std::int8_t> weights = int8s(shape, 2);
  std::fill_n(weights.begin(), dead * std::ssize(weights) / outputs, 0);
  std::vector<std::int32_t> bias(outputs);
  IntegerArithmetic integer{.input_zero_point = -7, .output_zero_point = -7};
  for (int n = 0; n < outputs; ++n) {
    bias[n] = (n % 2 == 0 ? -100 : 300) * (n + 1);
    integer.scales.push_back(0.002 + 0.0001 * n);
  }
  const Sweep sweep{.before = taps / 2, .after = taps / 2};
  const Value y =
      convolve(x, constant(x, Tensor::of(shape, weights)), constant(x, Tensor::of({outputs}, bias)),
               {{sweep, sweep}, groups, {-7, 127}, integer});
  // An importer also records the quantisation of each result.
  return with_quantization(y, Quantization{{0.5F}, {-7}});
}

TEST_CASE("channels whose weights are zero are folded away, with the same bits") {
  const std::vector<Tensor> inputs{Tensor::of({1, 4, 5, 4}, int8s({1, 4, 5, 4}, 1))};
  const auto work_of = [&](const Body& body) {
    check_against_folding(inputs, body);
    return Loaded(compile_body(inputs, body, {.target = "cortex-m4"})).plan().work() / 20;
  };
  // Of the 32 channels, 13 are live. The pass rounds that up to a multiple of 8, and keeps 16.
  CHECK(work_of([](const Values& x) { return layer(layer(x[0], 32, 3, 1, 19), 5, 1, 1, 0); }) ==
        16 * (36 + 5));
  CHECK(work_of([](const Values& x) {
          return layer(layer(layer(x[0], 32, 1, 1, 0), 32, 3, 32, 19), 5, 1, 1, 0);
        }) == 16 * (4 + 9 + 5));
  // A padded depthwise filter turns a constant channel into one that varies at the borders, unless
  // the constant is the zero point. So only the even dead channels can be removed here.
  CHECK(work_of([](const Values& x) {
          return layer(layer(layer(x[0], 32, 1, 1, 19), 32, 3, 32, 0), 5, 1, 1, 0);
        }) == 24 * (4 + 9 + 5));
}

}  // namespace
}  // namespace ingot::testing
