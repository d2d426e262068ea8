// Tests that the ONNX importer gives each operator the meaning that it has in the model's opset.
// tests/python/versions_test.py checks the importer's table of versions against the onnx package.
#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

// Compiles `nodes`, which read the float tensor `x` and write `y`, under `opset`. Returns `y`.
Tensor under_opset(int opset, const std::string& nodes, const Tensor& x) {
  const std::string graph =
      fmt::format("g (float{} x) => (float[1] y) {{ {} }}", to_string(x.shape), nodes);
  return Loaded(compile_file(model(graph, opset))).run({x})[0];
}

TEST_CASE("an operator is refused by name under an opset that Ingot does not know") {
  const Tensor x = Tensor::of({2}, Floats{-1, 2});
  for (const int opset : {1, 14, 28, 29})
    CHECK(under_opset(opset, "y = Relu(x)", x).to_vector<float>() == Floats{0, 2});
  check_mentions(error_of([&] { under_opset(30, "y = Relu(x)", x); }),
                 {"Relu 'y'", "opset 30 is unknown", "up to 29"});
  check_mentions(error_of([&] { under_opset(19, "y = Gelu(x)", x); }),
                 {"Gelu 'y'", "does not exist in opset 19", "opset 20"});
}

TEST_CASE("a function's body follows the function's own opset") {
  const Bytes file = model(R"(g (float[2] x) => (float[2] y) { y = local.F(x) }
      <domain: "local", opset_import: ["" : 30]> F (p) => (r) { r = Abs(p) })");
  check_mentions(error_of([&] { compile_file(file); }), {"Abs", "opset 30 is unknown"});
}

TEST_CASE("HammingWindow's coefficients change in opset 29") {
  const auto window = [](int opset, const std::string& attributes) {
    return under_opset(
        opset, "n = Constant<value_int = 2>() w = HammingWindow" + attributes + "(n) y = Mul(x, w)",
        Tensor::of({2}, Floats{1, 1}));
  };
  check_close(window(28, ""), Tensor::of({2}, Floats{4.0F / 46, 1}));
  check_close(window(29, ""), Tensor::of({2}, Floats{0.08F, 1}));
  check_close(window(29, "<alpha = 0.75, beta = 0.5>"), Tensor::of({2}, Floats{0.25, 1.25}));
}

TEST_CASE("old versions keep their own defaults and layouts") {
  const Tensor image = Tensor::of({1, 2, 2}, Floats{-1, -1, -1, -1});
  const std::string prelu = "s = Constant<value = float[2] {2.0, 3.0}>() y = PRelu(x, s)";
  CHECK(under_opset(6, prelu, image).to_vector<float>() == Floats{-2, -2, -3, -3});
  CHECK(under_opset(7, prelu, image).to_vector<float>() == Floats{-2, -3, -2, -3});
  CHECK(under_opset(6, "y = Clip<min = 0.0>(x)", Tensor::of({2}, Floats{-1, INFINITY}))
            .to_vector<float>() == Floats{0, std::numeric_limits<float>::max()});
  CHECK(under_opset(5, "y = Selu(x)", Tensor::of({1}, Floats{1})).to_vector<float>() ==
        Floats{1.0507F});
}

TEST_CASE("opsets 28 and 29 add options to older operators") {
  const Tensor x = Tensor::of({1, 2, 2, 2}, Floats{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(under_opset(28, R"(y = SpaceToDepth<blocksize = 2, mode = "CRD">(x))", x) ==
        Tensor{x.type, {1, 8, 1, 1}, x.bytes});
  CHECK(under_opset(29, "w = Constant<value = float[2,1] {1.0, 10.0}>() y = Gemm<transA = 1>(x, w)",
                    x) == Tensor::of({1, 2, 2, 1}, Floats{20, 31, 64, 75}));
  check_close(under_opset(29, "y = MeanVarianceNormalization<axes = [0], epsilon = 1.0>(x)",
                          Tensor::of({2}, Floats{1, 3})),
              Tensor::of({2}, Floats{-0.5, 0.5}));
  CHECK(under_opset(29,
                    "w = Constant<value = float[1,1,2] {10.0, 1.0}>() y, s = "
                    "CausalConvWithState<dilation = 2>(x, w)",
                    Tensor::of({1, 1, 4}, Floats{1, 2, 3, 4}))
            .to_vector<float>() == Floats{1, 2, 13, 24});
}

TEST_CASE("an ONNX model has no signature to choose") {
  const Bytes file = model("g (float[2] x) => (float[2] y) { y = Relu(x) }");
  check_mentions(error_of([&] { compile_file(file, {.import = {.signature = "main"}}); }),
                 {"ONNX", "leave out --signature"});
}

}  // namespace
}  // namespace ingot::testing
