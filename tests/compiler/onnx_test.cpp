// Tests the ONNX importer in general: shapes, import options, functions, external data, refusals
// and a few operators.
#include <unistd.h>

#include <fstream>

#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

namespace fs = std::filesystem;

Shape input_shape(const Loaded& loaded, std::size_t index) {
  const auto shape = loaded.plan().input(index).shape;
  return {shape.begin(), shape.end()};
}

TEST_CASE("shape arithmetic folds away") {
  Loaded loaded(compile_file(model(R"(g (float[2,3,5] x) => (float[6,5] y) <int64[1] last = {-1}> {
    s = Shape(x)
    n = Gather(s, last)
    t = Concat<axis = 0>(last, n)
    y = Reshape(x, t) })")));
  // The only step is the copy that keeps the output separate from the input.
  CHECK(loaded.kernels() == Names{"copy"});
  CHECK(loaded.run({random_floats({2, 3, 5})})[0].shape == Shape{6, 5});
}

TEST_CASE("a gated activation multiplies two operands of one shape") {
  const auto gated = [](const std::string& node) {
    return model("g (float[2] a) => (float[2] y) <float[2] b = {3, -2}, float[1] c = {1}> { y = " +
                     node + " }",
                 29);
  };
  const auto run = [&](const std::string& node) {
    return Loaded(compile_file(gated(node)))
        .run({Tensor::of({2}, Floats{1, 0})})[0]
        .to_vector<float>();
  };
  CHECK(run("SwiGLU<alpha = 2.0>(a, b)")[0] == doctest::Approx(3 / (1 + std::exp(-2))));
  CHECK(run("GeGLU(a, b)")[0] == doctest::Approx(1.5 * (1 + std::erf(std::sqrt(0.5)))));
  check_mentions(error_of([&] { compile_file(gated("GeGLU(a, c)")); }),
                 {"its gate is [2] and its value [1]"});
}

TEST_CASE("Einsum contracts, broadcasts and takes diagonals") {
  const Tensor a = Tensor::of({2, 2}, Floats{1, 2, 3, 4});
  const auto einsum = [&](const std::string& equation, const std::string& operands) {
    return Loaded(compile_file(model("g (float[2,2] a) => (float[1] y) <float[2] v = {10, 1}> { y "
                                     "= Einsum<equation = \"" +
                                     equation + "\">(" + operands + ") }")))
        .run({a})[0]
        .to_vector<float>();
  };
  CHECK(einsum("ij,jk", "a, a") == Floats{7, 10, 15, 22});
  CHECK(einsum("ij,jk->ki", "a, a") == Floats{7, 15, 10, 22});
  CHECK(einsum("ii", "a") == Floats{5});
  CHECK(einsum("ii->i", "a") == Floats{1, 4});
  CHECK(einsum("...j, ...j -> ...", "a, v") == Floats{12, 34});
  CHECK(einsum("i,ij,j", "v, a, v") == Floats{154});
  CHECK(einsum("ij,k->ik", "a, v") == Floats{30, 3, 70, 7});
  check_mentions(error_of([&] { einsum("ijk", "a"); }), {"'ijk' does not fit"});
  check_mentions(error_of([&] { einsum("ij->k", "a"); }), {"in no operand"});
}

TEST_CASE("an attention mask broadcasts, and a query that it blinds gives zeros") {
  ::onnx::ModelProto proto = parse(R"(g (float[1,1,2,1] v, bool[2,1] mask) => (float[1,1,2,1] y)
    <float[1,1,2,1] q = {0, 0}> { y = Attention(q, q, v, mask) })");
  proto.mutable_opset_import(0)->set_version(23);
  Loaded loaded(compile_file(to_bytes(proto.SerializeAsString())));
  const Tensor mask = Tensor::from_numbers(Type::kBool, {2, 1}, std::vector{1.0, 0.0});
  CHECK(loaded.run({Tensor::of({1, 1, 2, 1}, Floats{2, 4}), mask})[0].to_vector<float>() ==
        Floats{3, 0});
}

TEST_CASE("a sequence's length that is out of range ends the run") {
  Loaded loaded(compile_file(
      model("g (float[3,1] x, int64[1] n) => (float[3,1] y) { y = ReverseSequence(x, n) }")));
  const auto run = [&](std::int64_t length) {
    return loaded.run({Tensor::of({3, 1}, Floats{1, 2, 3}), Tensor::of({1}, Integers{length})})[0];
  };
  CHECK(run(2).to_vector<float>() == Floats{2, 1, 3});
  for (const std::int64_t length : {-1, 4})
    check_mentions(error_of([&] { run(length); }), {"out of range"});
}

TEST_CASE("every unsupported node is listed at once, and attributes are never ignored") {
  const Bytes file = model(R"(g (float[4] x) => (int64[1,N] a, float[4] c, float[4] d) {
    a = Unique(x)
    b = Bernoulli(x)
    c = Det(b)
    d = Relu<leak = 0.1>(x) })");
  check_mentions(
      error_of([&] { compile_file(file); }),
      {"4 nodes are not supported", "Unique 'a': its output size depends on the data",
       "Bernoulli 'b': a plan draws no random", "Det 'c'", "Relu 'd': its attribute 'leak'"});
}

TEST_CASE("--output cuts the graph before what cannot be compiled") {
  const Bytes file = model("g (float[4] x) => (int64[1,N] y) { r = Relu(x) y = Unique(r) }");
  Loaded loaded(compile_file(file, {.import = {.outputs = {"r"}}}));
  CHECK(loaded.plan().output(0).name == "r");
  check_mentions(error_of([&] { compile_file(file, {.import = {.outputs = {"q"}}}); }),
                 {"no tensor 'q'"});
}

TEST_CASE("free dimensions are fixed by --shape, by a shared symbol, or as a lone batch size") {
  const Bytes file =
      model("g (float[N,T] x, float[N,T] y, float[B,1] z) => (float[N,T] s) { s = Sum(x, y, z) }");
  check_mentions(error_of([&] { compile_file(file); }),
                 {"input 'x' has a free dimension in [N, T]", "--shape x=1xN", "input 'y'"});
  Loaded loaded(compile_file(file, {.import = {.shapes = {{"x", {2, 3}}}}}));
  CHECK(input_shape(loaded, 1) == Shape{2, 3});
  CHECK(input_shape(loaded, 2) == Shape{1, 1});
  check_mentions(error_of([&] { compile_file(file, {.import = {.shapes = {{"z", {2, 3}}}}}); }),
                 {"[2, 3] does not fit input 'z'"});
  check_mentions(error_of([&] { compile_file(file, {.import = {.shapes = {{"w", {1}}}}}); }),
                 {"'w'", "its inputs are 'x', 'y', 'z'"});
}

TEST_CASE("--constant pins an input that decides a shape") {
  const Bytes file = model("g (float[6] x, int64[2] s) => (float[A,B] y) { y = Reshape(x, s) }");
  check_mentions(error_of([&] { compile_file(file); }),
                 {"'s' must be known at compile time", "--constant"});
  Loaded loaded(compile_file(file, {.import = {.constants = {{"s", "3,2"}}}}));
  CHECK(loaded.run({random_floats({6})})[0].shape == Shape{3, 2});
  check_mentions(error_of([&] { compile_file(file, {.import = {.constants = {{"s", "3,x"}}}}); }),
                 {"'x' is not an integer"});
}

TEST_CASE("weights listed among the inputs are weights, and local functions are inlined") {
  Loaded loaded(compile_file(model(R"(g (float[2] x, float[2] w = {1.0, -8.0}) => (float[2] y) {
    a = local.Leaky<slope = 0.5>(x, w)
    y = local.Leaky<slope = 0.25>(a, w) }
    <domain: "local", opset_import: ["" : 17]>
    Leaky <slope> (p, q) => (r) {
      a = Add(p, q)
      r = LeakyRelu<alpha : float = @slope>(a) })")));
  CHECK(loaded.run({Tensor::of({2}, Floats{1, 0})})[0] == Tensor::of({2}, Floats{3, -3}));
}

TEST_CASE("a function that calls itself is refused") {
  const Bytes file = model(R"(g (float[2] x) => (float[2] y) { y = local.F(x) }
    <domain: "local", opset_import: ["local" : 1]> F (p) => (r) { r = local.F(p) })");
  check_mentions(error_of([&] { compile_file(file); }), {"'F' calls itself"});
}

TEST_CASE("external data must be whole, and inside the model's folder") {
  const fs::path root = fs::temp_directory_path() / fmt::format("ingot-external-{}", getpid());
  fs::create_directories(root / "model");
  const auto write = [](const fs::path& path, const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
  };
  const std::string two_and_three("....\0\0\0\x40\0\0\x40\x40", 12);
  write(root / "model/weights", two_and_three);
  write(root / "model/short", two_and_three.substr(0, 11));
  write(root / "secret", two_and_three);
  fs::create_symlink(root / "secret", root / "model/link");
  const auto compile_with = [&](const std::string& location) {
    ::onnx::ModelProto proto =
        parse("g (float[2] x) => (float[2] y) <float[2] w = {0.0, 0.0}> { y = Mul(x, w) }");
    ::onnx::TensorProto& w = *proto.mutable_graph()->mutable_initializer(0);
    w.clear_float_data();
    w.set_data_location(::onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] :
         {std::pair<std::string, std::string>("location", location), {"offset", "4"}}) {
      auto& entry = *w.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    write(root / "model/m.onnx", proto.SerializeAsString());
    return compile(root / "model/m.onnx");
  };
  CHECK(Loaded(compile_with("weights")).run({Tensor::of({2}, Floats{1, 2})})[0] ==
        Tensor::of({2}, Floats{2, 6}));
  check_mentions(error_of([&] { compile_with("absent"); }), {"Mul 'y'", "'absent' is missing"});
  check_mentions(error_of([&] { compile_with("short"); }), {"too short"});
  for (const std::string& outside : Names{"../secret", root / "secret", "link"}) {
    check_mentions(error_of([&] { compile_with(outside); }), {"outside the model's folder"});
  }
  fs::remove_all(root);
}

TEST_CASE("an empty, foreign or truncated file is refused") {
  check_mentions(error_of([] { compile("no such file"); }),
                 {"cannot read no such file", "No such file"});
  check_mentions(error_of([] { compile_file({}); }), {"empty"});
  check_mentions(error_of([] { compile_file(to_bytes(std::string("Dear reader,"))); }),
                 {"not an ONNX or TFLite model"});
  const Bytes file = model("g (float[4] x) => (float[4] y) { y = Relu(x) }");
  check_mentions(error_of([&] { compile_file(compile_file(file).plan); }), {"already a plan"});
  // The loop stops before the file's last field, which imports the unused domain "local". A file
  // without that field is still a complete model.
  for (std::size_t size = 1; size + 12 < file.size(); ++size) {
    check_mentions(error_of([&] { compile_file(to_bytes(std::span(file).first(size))); }),
                   {"truncated"});
  }
}

}  // namespace
}  // namespace ingot::testing
