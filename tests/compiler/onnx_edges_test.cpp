// Tests edge cases of ONNX operators: empty lists, negative parameters, ties, and values at the
// ends of a type's range. The expected values come from ONNX Runtime or ONNX's reference.
#include <cmath>
#include <numeric>

#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

// Compiles `nodes`, which read `x` and write `y`, and returns `y`. ONNX's text syntax cannot
// express an empty list, so an attribute written as [99] is made empty after parsing.
Tensor edge_result(const std::string& constants, const std::string& nodes, const Tensor& x) {
  const std::string type = x.type == Type::kFloat32 ? "float" : std::string(to_string(x.type));
  ::onnx::ModelProto proto = parse(fmt::format("g ({}{} x) => (float[1] y) {} {{ {} }}", type,
                                               to_string(x.shape), constants, nodes),
                                   22);
  for (auto& node : *proto.mutable_graph()->mutable_node()) {
    for (auto& list : *node.mutable_attribute()) {
      if (list.ints_size() == 1 && list.ints(0) == 99) list.clear_ints();
    }
  }
  return Loaded(compile_file(to_bytes(proto.SerializeAsString()))).run({x})[0];
}

template <typename T>
Tensor flat(const std::vector<T>& values) {
  return Tensor::of({std::ssize(values)}, values);
}

TEST_CASE("a negative parameter does not change which branch an activation takes") {
  const Tensor x = flat(Floats{-3, 0, 1, 3});
  check_close(edge_result("", "y = Celu<alpha = -1.5>(x)", x), flat(Floats{-9.583584F, 0, 1, 3}));
  CHECK(edge_result("", "y = Shrink<lambd = -2.0, bias = 0.5>(x)", x) ==
        flat(Floats{-2.5, 0.5, 1.5, 2.5}));
}

TEST_CASE("an empty list of axes means all of them, but none to Squeeze") {
  const Tensor x = Tensor::of({1, 2}, Floats{1, 3});
  check_close(edge_result("", "y = MeanVarianceNormalization<axes = [99]>(x)", x),
              Tensor::of({1, 2}, Floats{-1, 1}));
  CHECK(edge_result("<int64[2] s = {2, 2}>", "y = Resize<axes = [99]>(x, , , s)", x) ==
        Tensor::of({2, 2}, Floats{1, 3, 1, 3}));
  CHECK(edge_result("", "none = Constant<value_ints = [99]>() y = Squeeze(x, none)", x) == x);
}

TEST_CASE("nearest resizing sees a tie through the rounding of its scale") {
  Floats ramp(20);
  std::iota(ramp.begin(), ramp.end(), 0.0F);
  const auto resized = [&](const std::string& way) {
    return edge_result("<int64[1] s = {6}>",
                       "y = Resize<nearest_mode = \"round_prefer_" + way + "\">(x, , , s)",
                       flat(ramp));
  };
  CHECK(resized("ceil") == flat(Floats{1, 5, 8, 11, 15, 18}));
  CHECK(resized("floor") == flat(Floats{1, 4, 8, 11, 14, 18}));
}

TEST_CASE("a blend of integers along several axes is rounded once") {
  // The mean of the four pixels is 0.75, which rounds to 1. Rounding the mean of each column first
  // would give 0.
  CHECK(edge_result("<int64[2] s = {1, 1}>", R"(y = Resize<mode = "linear">(x, , , s))",
                    Tensor::of({2, 2}, std::vector<std::uint8_t>{0, 1, 1, 1}))
            .integers() == Integers{1});
}

TEST_CASE("a window's peak is still one as an integer") {
  CHECK(edge_result("<int64 n = {4}>", "w = BlackmanWindow<output_datatype = 7>(n) y = Mul(x, w)",
                    flat(Integers{5})) == flat(Integers{0, 0, 5, 0}));
}

TEST_CASE("integers keep their precision through a power, a range and a cast") {
  CHECK(edge_result("<float e = {0.5}>", "y = Pow(x, e)", flat(Integers{168, 169, 841})) ==
        flat(Integers{12, 13, 29}));
  CHECK(edge_result("<float[3] e = {15.0, 1.5, -1.0}>", "y = Pow(x, e)",
                    flat(Integers{11, 169, 2})) == flat(Integers{4177248169415651, 2197, 0}));
  CHECK(edge_result("<int64 a = {9007199254740993}, int64 b = {9007199254740998}, int64 d = {2}>",
                    "r = Range(a, b, d) y = Sub(r, x)",
                    flat(Integers{1LL << 53})) == flat(Integers{1, 3, 5}));
  CHECK(edge_result("<int64[2] c = {-1, 9007199254740993}>",
                    "u = Cast<to = 13>(c) s = Cast<to = 7>(u) y = Add(s, x)",
                    flat(Integers{0})) == flat(Integers{-1, (1LL << 53) + 1}));
}

TEST_CASE("a reduction does not overflow on the way to a result that fits") {
  const auto reduced = [](const std::string& op, std::int32_t a, std::int32_t b) {
    return edge_result("", "y = Reduce" + op + "(x)", flat(std::vector{a, b})).integers()[0];
  };
  CHECK(reduced("Mean", 1 << 30, 1 << 30) == 1 << 30);
  CHECK(reduced("L2", 3 << 16, 4 << 16) == 5 << 16);
  CHECK(reduced("LogSum", 1 << 30, 1 << 30) == 21);
  for (const std::string op : {"ReduceL2", "GlobalLpPool"}) {
    CHECK(edge_result("", "h = Cast<to = 10>(x) n = " + op + "(h) y = Cast<to = 1>(n)",
                      Tensor::of({1, 1, 2}, Floats{300, 400}))
              .to_vector<float>() == Floats{500});
  }
}

TEST_CASE("an empty sequence ends with a state of zero, and a clip must be positive") {
  const std::string constants =
      "<float[1,1,1] w = {0.0}, int32[2] n = {0, 1}, float[1,2,1] h = {5.0, 5.0}, float[1,1,1] r = "
      "{1.0}>";
  const Tensor x = Tensor::of({1, 2, 1}, Floats{1, 1});
  check_close(edge_result(constants, "all, y = RNN<hidden_size = 1>(x, w, r, , n, h)", x),
              Tensor::of({1, 2, 1}, Floats{0, std::tanh(5.0F)}));
  check_mentions(error_of([&] { edge_result(constants, "y = RNN<clip = -1.0>(x, w, r)", x); }),
                 {"RNN 'y'", "clip -1 is not positive"});
}

TEST_CASE("a NaN reaches only its own window in a transposed convolution") {
  const Tensor x = Tensor::of({1, 1, 3}, Floats{1, NAN, 2});
  const auto nans = [&](const std::string& weights, int dilation) {
    const std::string node =
        fmt::format("y = ConvTranspose<strides = [2], dilations = [{}]>(x, w)", dilation);
    std::string marks;
    for (const double y : edge_result(weights, node, x).numbers())
      marks += std::isnan(y) ? 'N' : '.';
    return marks;
  };
  CHECK(nans("<float[1,1,3] w = {1.0, 2.0, 3.0}>", 1) == "..NNN..");
  CHECK(nans("<float[1,1,1] w = {1.0}>", 1) == "..N..");
  CHECK(nans("<float[1,1,2] w = {1.0, 2.0}>", 3) == "..N..N..");
}

TEST_CASE("an infinite weight meets only padding that the graph spells out") {
  const std::string constants =
      "<float[1,1,2] a = {1.0, 1.0}, float[1,1,2] b = {0.0, 1.0}, int64[6] p = {0, 0, 1, 0, 0, 0}>";
  const Tensor x = Tensor::of({1, 1, 2}, Floats{1, 2});
  check_mentions(
      error_of([&] { edge_result(constants, "w = Div(a, b) y = Conv<pads = [1, 0]>(x, w)", x); }),
      {"Conv 'y'", "infinite or NaN"});
  const Floats y =
      edge_result(constants, "w = Div(a, b) z = Pad(x, p) y = Conv(z, w)", x).to_vector<float>();
  CHECK(std::isnan(y[0]));
  CHECK(y[1] == INFINITY);
}

}  // namespace
}  // namespace ingot::testing
