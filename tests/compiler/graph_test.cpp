// Tests the graph itself: folding, the builders' errors, the printer and the checker.
#include "compiler/ir/check.h"
#include "compiler/ir/print.h"
#include "host/target.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

TEST_CASE("constant nodes are evaluated at once, and equal nodes are one") {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kFloat32, {2}});
  const Value sum = add(constant(x, Tensor::of({2}, Floats{1, 2})), scalar(x, 10));
  CHECK(sum->tensor() == Tensor::of({2}, Floats{11, 12}));
  CHECK(multiply(x, sum) == multiply(x, sum));
  CHECK(reshape(reshape(x, {1, 2}), {2}) == x);
}

TEST_CASE("a folded NaN has the same bits on every host") {
  Graph graph(evaluate);
  const Value infinity = scalar(graph.add_input("x", {Type::kFloat32, {1}}), INFINITY);
  CHECK(*subtract(infinity, infinity)->data == to_bytes(std::array{0x7FC0'0000}));
}

TEST_CASE("the order in which an operator's nodes were added does not last") {
  const auto printed = [](bool is_sum_first) {
    Graph graph(evaluate);
    const Value x = graph.add_input("x", {Type::kFloat32, {2}});
    graph.set_name("y");
    if (is_sum_first) add(x, x);
    const Value product = multiply(x, x);
    graph.add_output("y", subtract(product, add(x, x)));
    graph.rewrite([](Value /*node*/) { return nullptr; });
    return to_string(graph);
  };
  CHECK(printed(true) == printed(false));
}

TEST_CASE("builders say what is wrong with their operands") {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kFloat32, {2, 3}});
  check_mentions(error_of([&] { reshape(x, {4, -1}); }), {"cannot reshape [2, 3] to [4, -1]"});
  check_mentions(error_of([&] { add(x, reshape(x, {3, 2})); }), {"do not broadcast"});
  check_mentions(error_of([&] { matmul(x, x); }), {"cannot multiply [2, 3] by [2, 3]"});
  check_mentions(error_of([&] { softmax(x, 2); }), {"axis 2 is out of range"});
  check_mentions(error_of([&] { elementwise(fn::kExp, {cast(x, Type::kInt64)}); }),
                 {"'exp' is not supported on int64"});
  check_mentions(error_of([&] { broadcast_to(x, {1 << 20, 1 << 20, 2, 3}); }), {"too large"});
  check_mentions(
      error_of([&] { bucketize(x, constant(x, Tensor::of({2}, Floats{2, 1})), {}, Type::kInt32); }),
      {"not sorted"});
}

TEST_CASE("the printer shows live nodes, and keeps a name on its line") {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kFloat32, {2, 3}});
  negate(x);
  graph.set_name("two\nlines");
  graph.add_output("y", top_k_positions(add(x, scalar(x, 0.5)), -1, 2));
  CHECK(to_string(graph) == R"(%0 = input -> float32 [2, 3]  "x"
%1 = constant [0.5] -> float32 []
%2 = elementwise(%0, %1) add -> float32 [2, 3]  "two\nlines"
%3 = top_k(%2) largest -> int64 [2, 2]  "two\nlines"
output "y" = %3
)");
}

TEST_CASE("the checker names a node whose type does not follow from its inputs") {
  const std::pair<Op, TensorType> wrong[] = {
      {op::Transpose{{1, 0}}, {Type::kFloat32, {2, 3}}},
      {op::Slice{{0, 2}, {1, 1}}, {Type::kFloat32, {2, 2}}},
      {op::View{}, {Type::kFloat32, {5}}},
      {op::Elementwise{fn::kExp}, {Type::kInt32, {2, 3}}},
      {op::Reduce{fn::kSum, 0, 1}, {Type::kFloat32, {2, 1}}},
      {op::TopK{}, {Type::kInt64, {2, 4}}},
  };
  for (const auto& [op, type] : wrong) {
    Graph graph(evaluate);
    graph.add_output("y", graph.add(op, {graph.add_input("x", {Type::kFloat32, {2, 3}})}, type));
    const std::string expected = fmt::format("after a pass, the {} node 'x' has a type", op->name);
    CHECK_THROWS_WITH(check_graph(graph, "a pass"), doctest::Contains(expected.c_str()));
  }
}

TEST_CASE("each stage can be printed, and an unknown one is refused with the list") {
  Names printed;
  CompileOptions options{.print_after = {"all"}, .on_print = [&](std::string_view text) {
                           printed.emplace_back(text.substr(0, text.find('\n')));
                         }};
  const auto compile_sum = [&] {
    compile_body({random_floats({4})}, [](const Values& x) { return add(x[0], x[0]); }, options);
  };
  compile_sum();
  for (const std::string& stage : printable_stages())
    CHECK((stage == "all" || std::ranges::count(printed, "# after " + stage) != 0));
  options.print_after = {"fuse"};
  check_mentions(error_of(compile_sum), {"there is no pass 'fuse'", "fuse_activations"});
}

TEST_CASE("a chain of slices and transposes is one copy, also into a concatenation") {
  const auto moved = [](Value x) {
    return slice(transpose(slice(x, 2, 3, 2, -2), AxisList{2, 0, 1}), 1, 1, 2);
  };
  CHECK(check_against_folding({random_floats({3, 4, 5})},
                              [&](const Values& x) { return moved(x[0]); }) == Names{"copy"});
  CHECK(check_against_folding({random_floats({3, 4, 5}), random_floats({2, 1, 4})},
                              [&](const Values& x) { return concat({moved(x[0]), x[1]}, 1); }) ==
        Names{"copy", "copy"});
}

TEST_CASE("matmul broadcasts batches, with either operand constant, on every target") {
  const std::pair<Shape, Shape> shapes[] = {{{5}, {5}},
                                            {{5}, {2, 5, 3}},
                                            {{2, 4, 20}, {20}},
                                            {{2, 1, 3, 5}, {4, 5, 17}},
                                            {{2, 40, 5}, {5, 70}}};
  for (const Target& target : all_targets()) {
    for (const auto& [a_shape, b_shape] : shapes) {
      const Tensor a = random_floats(a_shape, 1);
      const Tensor b = random_floats(b_shape, 2);
      const CompileOptions options{.target = std::string(target.name)};
      CHECK(check_against_folding(
                {a, b}, [](const Values& x) { return matmul(x[0], x[1]); }, options) ==
            Names{"matmul_f32"});
      check_against_folding(
          {a}, [&](const Values& x) { return matmul(x[0], constant(x[0], b)); }, options);
      check_against_folding(
          {b}, [&](const Values& x) { return matmul(constant(x[0], a), x[0]); }, options);
    }
  }
}

TEST_CASE("an int8 product gives the same bits whether or not its zero point is folded") {
  const auto int8s = [](const Shape& shape) {
    Bytes bytes = random_floats(shape).bytes;
    bytes.resize(count_elements(shape));
    return Tensor{Type::kInt8, shape, bytes};
  };
  const op::Matmul options{.integer = IntegerArithmetic{-7, 3, 5, {0.001, 0.002, 0.003}}};
  const Tensor a = int8s({2, 4, 9});
  for (const Tensor& b : {int8s({9, 3}), int8s({2, 9, 3})}) {
    Loaded folded(compile_body(
        {a}, [&](const Values& x) { return matmul(x[0], constant(x[0], b), nullptr, options); }));
    Loaded live(
        compile_body({a, b}, [&](const Values& x) { return matmul(x[0], x[1], nullptr, options); }),
        Isa::kPortable);
    CHECK(folded.run({a}) == live.run({a, b}));
  }
}

TEST_CASE("a bad index ends the run with the step's name") {
  const std::vector<Tensor> inputs{random_floats({4, 2}), Tensor::of({2}, Integers{1, 4})};
  Loaded loaded(compile_body(inputs, [](const Values& x) { return gather(x[0], x[1], 0); }));
  check_mentions(error_of([&] { loaded.run(inputs); }),
                 {"step 0 'body'", "index out of range", "the index is 4"});
}

TEST_CASE("an output may be an input, a constant, or empty") {
  const Tensor input = random_floats({3});
  const Body identity = [](const Values& x) { return x[0]; };
  CHECK(check_against_folding({input}, identity) == Names{"copy"});
  CHECK(check_against_folding({input}, identity, {.memory = {MemoryOptions::kLeastRam}}).empty());
  CHECK(check_against_folding({input}, [](const Values& x) { return scalar(x[0], 2); }).empty());
  CHECK(
      check_against_folding({input}, [](const Values& x) { return slice(x[0], 0, 0, 0); }).empty());
}

}  // namespace
}  // namespace ingot::testing
