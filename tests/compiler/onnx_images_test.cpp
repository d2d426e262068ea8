// Tests the import of ONNX's image operators, and that quantised models run on integer kernels.
#include <cmath>

#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

// `body` is ONNX text that computes `r` from `d`, the dequantised input. Checks that the model that
// quantises `r` agrees with the float32 `r` to half a quantisation step. Returns the kernels of the
// quantised model, without its copies.
Names quantized_kernels(const std::string& body) {
  INFO(body);
  const Bytes file = model(R"(g (int8[1,2,4,4] x) => (int8[1] y)
      <float s = {0.05}, int8 z = {-8}, float t = {0.0371}, int8 u = {-38},
       int8[2,2,1,2] wi = {9, -7, 127, 4, -128, 50, 3, -60}, float[2] ws = {0.004, 0.003},
       int32[2] bi = {700, -900}, float[2] bs = {0.0002, 0.00015}, int64[2] rows = {-1, 4},
       int64[8] pads = {0, 0, 1, 0, 0, 0, 0, 1}, float[4] up = {1, 1, 1.5, 2}, float[1] roi = {0}> {
    d = DequantizeLinear(x, s, z)
    w = DequantizeLinear<axis = 0>(wi, ws)
    b = DequantizeLinear<axis = 0>(bi, bs) )" +
                           body + " y = QuantizeLinear(r, t, u) }");

  const Tensor x{Type::kInt8, {1, 2, 4, 4}, random_floats({8}).bytes};
  Loaded integers(compile_file(file));
  const std::vector<double> got = integers.run({x})[0].numbers();
  const std::vector<double> real =
      Loaded(compile_file(file, {.import = {.outputs = {"r"}}})).run({x})[0].numbers();
  REQUIRE(got.size() == real.size());
  for (std::size_t i = 0; i < got.size(); ++i)
    CHECK(std::abs(got[i] - std::clamp(real[i] / 0.0371 - 38, -128.0, 127.0)) < 0.501);
  Names kernels = integers.kernels();
  std::erase(kernels, "copy");
  return kernels;
}

TEST_CASE("dequantise, compute, quantise runs on integer kernels") {
  CHECK(quantized_kernels("p = Pad(d, pads) c = Conv(p, w, b) r = Relu(c)") == Names{"conv_i8"});
  CHECK(quantized_kernels("f = Reshape(d, rows) m = Flatten(w) r = Gemm<transB = 1>(f, m, b)") ==
        Names{"matmul_i8"});
  CHECK(quantized_kernels(
            "f = Transpose<perm = [1, 0, 2, 3]>(w) r = ConvTranspose<strides = [2, 1]>(d, f, b)") ==
        Names{"conv_i8"});
  CHECK(quantized_kernels("e = Transpose<perm = [0, 1, 3, 2]>(d) r = Sub(d, e)") ==
        Names{"elementwise_qsub_i8"});
  CHECK(quantized_kernels("e = Transpose<perm = [0, 1, 3, 2]>(d) r = Mul(d, e)") ==
        Names{"elementwise_qmul_i8"});
  CHECK(quantized_kernels("c = Conv(d, w) k = Constant<value = float[2,1,1] {0.3, -0.2}>() a = "
                          "Add(c, k) r = MaxPool<kernel_shape = [2, 2]>(a)") ==
        Names{"conv_i8", "pool_max_i8"});
  CHECK(quantized_kernels("r = Pad(d, pads, t)") == Names{"elementwise_lookup_8"});
  CHECK(quantized_kernels("r = GlobalMaxPool(d)") ==
        Names{"elementwise_lookup_8", "reduce_max_i8"});
  CHECK(quantized_kernels("g = Sigmoid(d) r = Mul(d, g)") == Names{"elementwise_lookup_8"});
  CHECK(quantized_kernels(
            "m = MaxPool<kernel_shape = [2, 2]>(d) r = AveragePool<kernel_shape = [2, 3]>(m)") ==
        Names{"pool_max_i8", "pool_scaled_mean_i8"});
  CHECK(quantized_kernels("r = GlobalAveragePool(d)") == Names{"reduce_qsum_i8"});
  CHECK(quantized_kernels("r = Softmax<axis = 2>(d)") == Names{"softmax_i8"});
  CHECK(quantized_kernels(R"(r = Resize<mode = "linear">(d, roi, up))") == Names{"resize_i8"});
}

TEST_CASE("what has no integer form is computed in float32") {
  CHECK(quantized_kernels("c = Conv(d, w, b) r = Tanh(c)") ==
        Names{"elementwise_dequantize_i8", "conv_f32", "elementwise_tanh_f32",
              "elementwise_quantize_even_i8"});
}

TEST_CASE("align_corners reaches the last corner whatever the scale") {
  for (const std::string mode : {"linear", "cubic"}) {
    Loaded loaded(compile_file(model(R"(g (float[1,4] x) => (float[1,2] y) <float[2] s = {1, 0.6}> {
      y = Resize<mode = ")" + mode + R"(",
                 coordinate_transformation_mode = "align_corners">(x, s, s) })")));
    CHECK(loaded.run({Tensor::of<float>({1, 4}, {1, 2, 3, 4})})[0] ==
          Tensor::of<float>({1, 2}, {1, 4}));
  }
}

TEST_CASE("what an image operator cannot honour is refused by the node's name") {
  const Bytes file = model(R"(g (float[1,2,4,4] x, float[1,1,2,2,2,2] v, float[2,2,3,3] w)
      => (float[1] a, float[1] b, float[1] c, float[1] d, float[1] e, int64[1] i, float[1] h)
      <float[4] up = {1, 1, 2, 2}> {
    a = Resize<mode = "area">(x, up, up)
    b = Conv(v, v)
    c = Conv<group = 2>(x, w)
    d = Conv<strides = [0, 1]>(x, w)
    e = Conv<dilations = [3, 3]>(x, w)
    f, i = MaxPool<kernel_shape = [2, 2], dilations = [5, 1], pads = [1, 0, 1, 0]>(x)
    h = AveragePool<kernel_shape = [2, 2], auto_pad = "SOME">(x) })");
  check_mentions(
      error_of([&] { compile_file(file); }),
      {"Resize 'a': mode 'area'", "Conv 'b': its operand [1, 1, 2, 2, 2, 2]",
       "Conv 'c': 2 filters of 2 channels", "Conv 'd': a window of 3 taps with stride 0",
       "Conv 'e': its window spans 7", "MaxPool 'f': one of its windows lies wholly on the padding",
       "AveragePool 'h': auto_pad 'SOME'"});
}

}  // namespace
}  // namespace ingot::testing
