// Tests the TFLite importer in general: a dense layer, BUCKETIZE, tensor names, and refusals of
// unsupported operators and damaged files.
#include <cmath>

#include "tests/compiler/tflite_model.h"

namespace ingot::testing {
namespace {

using Int8s = std::vector<std::int8_t>;
using Int32s = std::vector<std::int32_t>;

TfliteModel dense_model() {
  TfliteModel m;
  const int x = m.input(m.tensor(INT8, {1, 2}, {0.5F}, -1));
  const int weights =
      m.constant(m.tensor(INT8, {3, 2}, {0.5F, 0.25F, 1}), Int8s{1, 2, 3, 4, -5, 0});
  const int bias = m.constant(m.tensor(INT32, {3}), Int32s{0, 4, 0});
  m.op(Builtin::FULLY_CONNECTED, {x, weights, bias}, m.tensor(INT8, {1, 3}, {1}, 10),
       tflite::FullyConnectedOptionsT{.activation = tflite::FusedActivation::RELU});
  return m;
}

TfliteModel bucketize_model(tflite::ElementType type, int count, const Floats& boundaries) {
  TfliteModel m;
  const int input = m.input(m.tensor(type, {count}));
  m.op(Builtin::BUCKETIZE, {input}, m.tensor(INT32, {count}),
       tflite::BucketizeOptionsT{.boundaries = boundaries});
  return m;
}

TEST_CASE("a quantised dense layer is one step, with a scale for each channel") {
  Loaded loaded(compile_file(dense_model().bytes()));
  CHECK(loaded.kernels() == Names{"matmul_i8"});
  // After subtracting the zero point, the inputs are 2 and 4. With the bias, the accumulators are
  // 10, 26 and -10.
  CHECK(loaded.run({Tensor::of({1, 2}, Int8s{1, 3})})[0] == Tensor::of({1, 3}, Int8s{13, 13, 10}));
  CHECK(loaded.plan().input(0).scale == 0.5F);
  CHECK(loaded.plan().output(0).zero_point == 10);
}

TEST_CASE("an old file has its operator's code only in the small field") {
  TfliteModel m = dense_model();
  m.model.codes[0]->small_builtin =
      static_cast<std::int8_t>(std::exchange(m.model.codes[0]->builtin, {}));
  CHECK(Loaded(compile_file(m.bytes())).kernels() == Names{"matmul_i8"});
}

TEST_CASE("a tensor answers to its own name and to its signature's") {
  TfliteModel m = dense_model();
  m.main().tensors[0]->shape_signature = {-1, 2};
  auto& signature = *m.model.signatures.emplace_back(std::make_unique<tflite::SignatureT>());
  signature.inputs.push_back(std::make_unique<tflite::SignatureTensorT>(
      tflite::SignatureTensorT{.name = "features", .tensor = 0}));
  signature.outputs.push_back(std::make_unique<tflite::SignatureTensorT>(
      tflite::SignatureTensorT{.name = "scores", .tensor = 3}));
  for (const std::string name : {"t0", "features"}) {
    Loaded loaded(
        compile_file(m.bytes(), {.import = {.shapes = {{name, {5, 2}}}, .outputs = {"scores"}}}));
    CHECK(loaded.plan().find_input(name) == 0);
    CHECK(loaded.plan().find_output("t3") == 0);
    CHECK(loaded.plan().output(0).shape[0] == 5);
  }
}

TEST_CASE("BUCKETIZE sends ties up and NaN last, and compares integers as floats") {
  Loaded floats(compile_file(bucketize_model(FLOAT32, 4, {0, 1, 1}).bytes()));
  CHECK(floats.run({Tensor::of({4}, Floats{-1, 0, 1, NAN})})[0] ==
        Tensor::of({4}, Int32s{0, 1, 3, 3}));
  Loaded integers(compile_file(bucketize_model(INT32, 5, {-0.5F, 2, 0x1p25F, 1e20F}).bytes()));
  CHECK(integers.kernels() == Names{"bucketize_i32_i32"});
  CHECK(integers.run({Tensor::of({5}, Int32s{-1, 0, 2, (1 << 25) - 1, INT32_MAX})})[0] ==
        Tensor::of({5}, Int32s{0, 1, 2, 3, 3}));
  check_mentions(error_of([] { compile_file(bucketize_model(FLOAT32, 1, {1, 0}).bytes()); }),
                 {"BUCKETIZE 't1'", "not sorted"});
}

TEST_CASE("every unsupported operator is listed at once") {
  TfliteModel m;
  const int input = m.input(m.tensor(FLOAT32, {4}));
  const int first = m.op(Builtin::RFFT2D, {input}, m.tensor(FLOAT32, {4}));
  const int second = m.op(Builtin::SOFTMAX, {first}, m.tensor(INT32, {4}));
  m.op(Builtin::CUSTOM, {second}, m.tensor(FLOAT32, {4}));
  m.model.codes[2]->custom = "Mystery";
  check_mentions(error_of([&] { compile_file(m.bytes()); }),
                 {"3 nodes", "RFFT2D 't1'", "SOFTMAX 't2'", "custom operator Mystery 't3'"});
}

TEST_CASE("a damaged TFLite file is refused or compiled, and never crashes") {
  const Bytes file = dense_model().bytes();
  check_mentions(error_of([&] { compile_file(to_bytes(std::span(file).first(file.size() / 2))); }),
                 {"TFLite", "truncated"});
  CHECK(count_refused_flips(file) > file.size());
}

}  // namespace
}  // namespace ingot::testing
