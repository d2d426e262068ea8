// Tests the graph passes on image operators: cancelling transposes, folding padding, batch norm and
// activations into convolutions, and expanding transposed convolutions.
#include <algorithm>
#include <numeric>

#include "compiler/import/activations.h"
#include "compiler/ops/ops.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// Adds a convolution with four output channels as the ONNX importer would: the input and result are
// NCHW, and transposes convert them to and from NHWC.
Value conv(Value x, std::int64_t taps = 3) {
  const Sweep same{.before = taps / 2, .after = taps / 2};
  const Value filters = weights(x, {4, taps, taps, x->shape()[1]});
  return transpose(convolve(transpose(x, AxisOrder{0, 2, 3, 1}), filters, nullptr, {{same, same}}),
                   AxisOrder{0, 3, 1, 2});
}

Names image_kernels_of(Value (*body)(Value), const Shape& input = {2, 4, 5, 6}) {
  return check_against_folding({random_floats(input)}, [&](const Values& x) { return body(x[0]); });
}

TEST_CASE("sink_transposes leaves one at each end of a network") {
  CHECK(
      image_kernels_of([](Value x) { return conv(add(elementwise(fn::kTanh, {conv(x)}), x)); }) ==
      Names{"copy", "conv_f32", "elementwise_tanh_f32", "elementwise_add_f32", "conv_f32", "copy"});
  CHECK(image_kernels_of([](Value x) {
          const Value y = conv(x);
          return conv(multiply(y, conv(reduce(fn::kMean, y, {2, 3}, true), 1)));
        }) == Names{"copy", "conv_f32", "reduce_mean_f32", "matmul_f32", "elementwise_mul_f32",
                    "conv_f32", "copy"});
  CHECK(image_kernels_of([](Value x) {
          return conv(softmax(pick(conv(x), 3, {0, 0, 1, 5}), 1));
        }) == Names{"copy", "conv_f32", "gather_i32", "softmax_f32", "conv_f32", "copy"});
  CHECK(image_kernels_of([](Value x) {
          const Value y = conv(x);
          return conv(concat({y, slice(y, 1, 1, 2)}, 1));
        }) == Names{"copy", "conv_f32", "copy", "copy", "conv_f32", "copy"});
}

TEST_CASE("sink_transposes is right through any reshape") {
  AxisOrder order(4);
  std::iota(order.begin(), order.end(), 0);
  do {
    for (const Shape& shape :
         {Shape{2, -1}, {-1, 2}, {1, 6, 1, -1}, {2, 3, -1, 1}, {4, 3, 2}, {2, 2, 2, 3}, {-1}}) {
      check_against_folding({random_floats({2, 3, 1, 4})}, [&](const Values& x) {
        return reduce(fn::kSum, relu(reshape(transpose(x[0], order), shape)), {0}, true);
      });
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("a classifier's head takes the image as it lies") {
  CHECK(image_kernels_of([](Value x) {
          return matmul(reshape(conv(x), {2, -1}), weights(x, {120, 3}));
        }) == Names{"copy", "conv_f32", "matmul_f32"});
}

TEST_CASE("padding, batch norm and activation fold into their convolution") {
  CHECK(image_kernels_of([](Value x) {
          const Value y = conv(pad(x, {0, 0, 2, 0}, {0, 0, 1, 3}, scalar(x, 0)));
          return relu(add(multiply(y, weights(x, {4, 1, 1})), weights(x, {1, 4, 1, 1})));
        }) == Names{"copy", "conv_f32", "copy"});
  CHECK(image_kernels_of(
            [](Value x) { return conv(pad(x, {0, 0, 2, 1}, {0, 0, 0, 0}, scalar(x, 0))); },
            {1, 1, 5, 5}) == Names{"conv_f32", "copy"});
  CHECK(image_kernels_of([](Value x) {
          return conv(pad(x, {0, 0, 2, 0}, {0, 0, 0, 0}, scalar(x, 1)));
        }).size() == 5);
  CHECK(image_kernels_of([](Value x) {
          return conv(pad(x, {0, 2, 0, 0}, {0, 0, 0, 0}, scalar(x, 0)));
        }).size() == 5);
}

TEST_CASE("every border repeats what its name says, also past a whole period") {
  Graph graph(evaluate);
  const Value x = graph.add_constant(Tensor::of({3}, Integers{1, 2, 3}));
  const auto padded = [&](Border border) { return pad(x, {2}, {4}, border)->tensor().integers(); };
  CHECK(padded(Border::kEdge) == Integers{1, 1, 1, 2, 3, 3, 3, 3, 3});
  CHECK(padded(Border::kReflect) == Integers{3, 2, 1, 2, 3, 2, 1, 2, 3});
  CHECK(padded(Border::kSymmetric) == Integers{2, 1, 1, 2, 3, 3, 2, 1, 1});
  CHECK(padded(Border::kWrap) == Integers{2, 3, 1, 2, 3, 1, 2, 3, 1});
  CHECK(pad(x, {-1}, {1}, scalar(x, 9))->tensor().integers() == Integers{2, 3, 9});
}

TEST_CASE("a transposed convolution spreads each input over its taps") {
  const Tensor x = random_floats({1, 1, 4, 2});
  const Tensor w = random_floats({4, 1, 3, 1}, 2);
  for (std::int64_t options = 0; options < 3 * 2 * 5; ++options) {
    const Sweep sweep{
        .stride = 1 + options % 3, .dilation = 1 + options / 3 % 2, .before = options / 6};
    Floats expected(9 * 4);
    for (std::int64_t i = 0; i < 4 * 3 * 4; ++i) {
      const auto [input, tap, channel] = std::array{i / 12, i / 4 % 3, i % 4};
      const std::int64_t at = input * sweep.stride + tap * sweep.dilation - sweep.before;
      if (at >= 0 && at < 9)
        expected[at * 4 + channel] +=
            x.values<float>()[input * 2 + channel / 2] * w.values<float>()[channel * 3 + tap];
    }
    Loaded loaded(compile_body({x}, [&](const Values& in) {
      return convolve_transposed(in[0], constant(in[0], w), nullptr, {{Sweep(), sweep}, 2}, 1, 9);
    }));
    check_close(loaded.run({x})[0], Tensor::of({1, 1, 9, 4}, expected));
  }
}

}  // namespace
}  // namespace ingot::testing
