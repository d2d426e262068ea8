// Tests edge cases of the TFLite importer: operator versions, signatures, empty lists and values
// out of range. The expected values come from LiteRT 2.4's reference kernels.
#include <cmath>

#include "tests/compiler/tflite_model.h"

namespace ingot::testing {
namespace {

Tensor first_output(const TfliteModel& m, const Tensor& x, const std::string& signature = {}) {
  return Loaded(compile_file(m.bytes(), {.import = {.signature = signature}})).run({x})[0];
}

// Returns a model in which subgraph 0 computes NEG and subgraph 1 computes ABS. Each pair in
// `subgraphs` adds a signature, and gives its key and the index of its subgraph.
TfliteModel with_signatures(const std::vector<std::pair<std::string, std::uint32_t>>& subgraphs) {
  TfliteModel m;
  const auto add = [&](Builtin builtin) {
    const int x = m.input(m.tensor(FLOAT32, {2}));
    m.op(builtin, {x}, m.tensor(FLOAT32, {2}));
  };
  add(Builtin::NEG);
  m.subgraph([&] { add(Builtin::ABS); });
  for (const auto& [key, subgraph] : subgraphs) {
    auto& signature = *m.model.signatures.emplace_back(std::make_unique<tflite::SignatureT>());
    signature.key = key;
    signature.subgraph = subgraph;
    signature.inputs.push_back(
        std::make_unique<tflite::SignatureTensorT>(tflite::SignatureTensorT{.name = key + "_x"}));
  }
  return m;
}

TEST_CASE("a file's signature is serving_default, the only one, or the one that is asked for") {
  const Tensor x = Tensor::of({2}, Floats{1, -2});
  const TfliteModel usual = with_signatures({{"train", 0}, {"twin", 1}, {"serving_default", 1}});
  CHECK(first_output(usual, x).to_vector<float>() == Floats{1, 2});
  CHECK(first_output(usual, x, "train").to_vector<float>() == Floats{-1, 2});
  CHECK(Loaded(compile_file(usual.bytes())).plan().find_input("serving_default_x") == 0);
  CHECK(first_output(with_signatures({{"infer", 1}}), x).to_vector<float>() == Floats{1, 2});
  check_mentions(
      error_of([&] { first_output(with_signatures({{"encode", 0}, {"decode", 1}}), x); }),
      {"--signature", "'encode', 'decode'"});
  check_mentions(error_of([&] { first_output(usual, x, "infer"); }),
                 {"no signature 'infer'", "'train', 'twin'"});
  check_mentions(error_of([&] { first_output(with_signatures({}), x, "infer"); }),
                 {"no signatures"});
  check_mentions(error_of([&] { first_output(with_signatures({{"infer", 2}}), x); }),
                 {"no subgraph 2"});
}

TEST_CASE("a TFLite operator is refused by name in a version that Ingot does not know") {
  const Tensor x = Tensor::of({2}, Floats{1, -2});
  TfliteModel m = with_signatures({{"negate", 0}, {"serving_default", 1}});
  m.model.codes[0]->version = 2;
  m.model.codes[1]->version = 5;
  CHECK(first_output(m, x).to_vector<float>() == Floats{1, 2});
  check_mentions(error_of([&] { first_output(m, x, "negate"); }),
                 {"NEG 't1'", "version 2", "up to 1"});
  m.model.codes[1]->version = 6;
  check_mentions(error_of([&] { first_output(m, x); }), {"ABS 't1'", "version 6", "up to 5"});
}

TEST_CASE("CAST saturates a float, and takes NaN for the highest value") {
  const auto cast_as = [](tflite::ElementType type) {
    TfliteModel m;
    const int x = m.input(m.tensor(FLOAT32, {5}));
    m.op(Builtin::CAST, {x}, m.tensor(type, {5}));
    return first_output(m, Tensor::of({5}, Floats{-70000, -1.5, 1.9F, 70000, NAN})).integers();
  };
  CHECK(cast_as(UINT8) == Integers{0, 0, 1, 255, 255});
  CHECK(cast_as(INT8) == Integers{-128, -1, 1, 127, 127});
  CHECK(cast_as(UINT16) == Integers{0, 0, 1, 65535, 65535});
  CHECK(cast_as(INT16) == Integers{-32768, -1, 1, 32767, 32767});
  CHECK(cast_as(INT32) == Integers{-70000, -1, 1, 70000, INT32_MAX});
  CHECK(cast_as(INT64) == Integers{-70000, -1, 1, 70000, INT64_MAX});
}

TEST_CASE("a quantised reduction over no axes only rescales") {
  for (const Builtin builtin : {Builtin::SUM, Builtin::MEAN}) {
    TfliteModel m;
    const int x = m.input(m.tensor(INT8, {3}, {0.5F}, 1));
    const int axes = m.tensor(INT32, {0});
    m.op(builtin, {x, axes}, m.tensor(INT8, {3}, {0.25F}, -2));
    CHECK(first_output(m, Tensor::of({3}, std::vector<std::int8_t>{1, 5, -9})).integers() ==
          Integers{-2, 6, -22});
  }
}

TEST_CASE("STRIDED_SLICE measures an offset from its first element") {
  const auto sliced = [](int begin, int offset, int step) {
    TfliteModel m;
    std::vector<int> inputs{m.input(m.tensor(FLOAT32, {4}))};
    for (const int number : {begin, offset, step})
      inputs.push_back(m.constant(m.tensor(INT32, {1}), std::vector{number}));
    m.op(Builtin::STRIDED_SLICE, inputs, m.tensor(FLOAT32, {2}),
         tflite::StridedSliceOptionsT{.offset = true});
    return first_output(m, Tensor::of({4}, Floats{0, 1, 2, 3})).to_vector<float>();
  };
  CHECK(sliced(-2, 2, 1) == Floats{2, 3});
  CHECK(sliced(1, -2, -1) == Floats{1, 0});
}

TEST_CASE("a float layer reads symmetric uint8 weights as int8, and refuses a quant_spec") {
  const auto dense = [](std::vector<std::uint8_t> spec) {
    TfliteModel m;
    const int x = m.input(m.tensor(FLOAT32, {1, 2}));
    const int w = m.constant(m.tensor(UINT8, {1, 2}, {0.5F}), std::vector<std::uint8_t>{1, 254});
    m.op(Builtin::FULLY_CONNECTED, {x, w}, m.tensor(FLOAT32, {1, 1}),
         tflite::FullyConnectedOptionsT{.quant_spec = std::move(spec)});
    return first_output(m, Tensor::of({1, 2}, Floats{127, -64})).to_vector<float>();
  };
  CHECK(dense({}) == Floats{127.5});
  check_mentions(error_of([&] { dense({1}); }), {"FULLY_CONNECTED", "quant_spec"});
}

}  // namespace
}  // namespace ingot::testing
