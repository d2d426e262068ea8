// Tests the import of ONNX's If, Loop and Scan.
#include <algorithm>

#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

TEST_CASE("If folds away on a pinned condition, and advises that if a branch is refused") {
  const Bytes file = model(R"(g (float[2] x, int64 rate) => (float[2] y) <int64 fast = {16000}> {
    is_fast = Equal(rate, fast)
    y = If(is_fast) <then_branch = a () => (float[2] t) { t = Relu(x) },
                     else_branch = b () => (float[2] t) { t = Det(x) }> })");
  Loaded loaded(compile_file(file, {.import = {.constants = {{"rate", "16000"}}}}));
  CHECK(loaded.run({Tensor::of({2}, Floats{-1, 2})})[0].to_vector<float>() == Floats{0, 2});
  check_mentions(error_of([&] { compile_file(file); }),
                 {"If 'y'", "Det 't'", "--constant rate=VALUE"});
  check_mentions(
      error_of([&] { compile_file(file, {.import = {.constants = {{"rate", "8000"}}}}); }),
      {"Det 't'", "If 'y'"});
}

// Returns a model whose Loop multiplies a row by a 64 x 64 matrix, at most `count` times. `goes_on`
// is the text of the nodes that compute the loop's condition, `more`.
Bytes repeated_product(const std::string& goes_on) {
  return model(
      R"(g (float[1,64] x, int64 count) => (float[1,64] y, float[N,1,64] all) <bool on = {1}> {
    y, all = Loop(count, on, x) <body = b (int64 i, bool c, float[1,64] h) =>
                                          (bool more, float[1,64] next, float[1,64] seen) {
      shape = Constant<value = int64[2] {64, 64}>()
      w = ConstantOfShape<value = float[1] {0.03125}>(shape)
      next = MatMul(h, w)
      seen = Identity(next)
      )" +
      goes_on + "}> }");
}

TEST_CASE("a loop with a constant count unrolls, and its turns share their weights") {
  const auto turns = [](const std::string& count) {
    return compile_file(repeated_product("more = Identity(c)"),
                        {.import = {.constants = {{"count", count}}}});
  };
  Loaded loaded(turns("10"));
  CHECK(std::ranges::count(loaded.kernels(), "matmul_f32") == 10);
  const std::vector<Tensor> outputs = loaded.run({Tensor::of({1, 64}, Floats(64, 1))});
  CHECK(outputs[0].to_vector<float>() == Floats(64, 1024));
  CHECK(outputs[1].shape == Shape{10, 1, 64});
  CHECK(outputs[1].values<float>()[64] == 4);
  CHECK(turns("10").plan.size() < turns("1").plan.size() + 64 * 64 * sizeof(float));
}

TEST_CASE("a loop ends when its own constants say so") {
  Loaded loaded(
      compile_file(repeated_product("two = Constant<value = int64 {2}>() more = Less(i, two)"),
                   {.import = {.constants = {{"count", "100"}}}}));
  CHECK(loaded.run({Tensor::of({1, 64}, Floats(64, 1))})[0].values<float>()[0] == 8);
}

TEST_CASE("a loop with no bound is refused by name") {
  const auto refusal = [](const std::string& goes_on, const std::string& count) {
    CompileOptions options;
    if (!count.empty()) options.import.constants["count"] = count;
    return error_of([&] { compile_file(repeated_product(goes_on), options); });
  };
  check_mentions(refusal("more = Identity(c)", ""),
                 {"Loop 'y'", "--max-turns", "--constant count=VALUE"});
  check_mentions(
      refusal("top = ReduceMax<keepdims = 0>(next) more = Less(top, top)", "1000000000000"),
      {"Loop 'y'", "depends on the data"});
  check_mentions(refusal("more = Identity(c)", "1000000000000"),
                 {"Loop 'y'", "more than 10000 times"});
}

TEST_CASE("Scan walks its inputs and outputs along any axis, either way") {
  Loaded loaded(
      compile_file(model(R"(g (float[2] s, float[2,3] x) => (float[2] last, float[2,3] y) {
    last, y = Scan<num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1],
                   scan_output_axes = [-1], scan_output_directions = [1],
                   body = b (float[2] sum, float[2] item) => (float[2] next, float[2] seen) {
      next = Add(sum, item)
      seen = Identity(next) }>(s, x) })")));
  const std::vector<Tensor> outputs =
      loaded.run({Tensor::of({2}, Floats{0, 100}), Tensor::of({2, 3}, Floats{1, 2, 3, 4, 5, 6})});
  CHECK(outputs[0].to_vector<float>() == Floats{6, 115});
  CHECK(outputs[1].to_vector<float>() == Floats{6, 5, 3, 115, 111, 106});
}

}  // namespace
}  // namespace ingot::testing
