// Tests state: tensors that a plan carries over from one run to the next.
#include <ingot/self_test.h>

#include <algorithm>

#include "host/describe.h"
#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

Floats step(Loaded& loaded, float x) {
  return loaded.run({Tensor::of({1}, Floats{x})})[0].to_vector<float>();
}

TEST_CASE("an output that is fed back is state, which a reset and the self-test clear") {
  Loaded loaded(compile_file(model(R"(g (float[1] x, float[3] past) => (float[3] y, float[3] future)
    <int64[1] one = {1}, int64[1] far = {9}> {
    kept = Slice(past, one, far)
    future = Concat<axis = 0>(kept, x)
    y = Add(future, past) })"),
                             {.import = {.states = {{"past", "future"}}}}));
  CHECK(loaded.plan().input_count() == 1);
  CHECK(loaded.plan().output_count() == 1);
  CHECK(step(loaded, 1) == Floats{0, 0, 1});
  CHECK(step(loaded, 2) == Floats{0, 1, 3});
  CHECK(step(loaded, 4) == Floats{1, 3, 6});
  loaded.runner().reset();
  CHECK(step(loaded, 1) == Floats{0, 0, 1});
  CHECK(self_test(loaded.runner()));
  CHECK(step(loaded, 1) == Floats{0, 0, 1});
}

TEST_CASE("states that swap, or are also outputs, keep their old values until they are read") {
  Graph graph(evaluate);
  const TensorType one{Type::kFloat32, {1}};
  const Value x = graph.add_input("x", one);
  const Value a = graph.add_state("a", one, to_bytes(Floats{10}));
  const Value b = graph.add_state("b", one, to_bytes(Floats{20}));
  const Value sum = graph.add_state("sum", one);
  graph.set_next(a, b);
  graph.set_next(b, a);
  graph.set_next(sum, add(sum, x));
  graph.add_output("y", concat({a, b, sum, add(sum, x)}, 0));
  graph.add_output("old", sum);
  Loaded loaded(compile(graph, {}));
  CHECK(step(loaded, 1) == Floats{10, 20, 0, 1});
  CHECK(step(loaded, 2) == Floats{20, 10, 1, 3});
  CHECK(loaded.run({Tensor::of({1}, Floats{5})})[1].to_vector<float>() == Floats{3});
  loaded.runner().reset();
  CHECK(step(loaded, 1) == Floats{10, 20, 0, 1});
}

TEST_CASE("a run that fails leaves the state as it was") {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kFloat32, {1}});
  const Value sum = graph.add_state("sum", x->type);
  graph.set_next(sum, add(sum, x));
  graph.add_output("y", gather(concat({add(sum, x), x}, 0), cast(x, Type::kInt32), 0));
  Loaded loaded(compile(graph, {}));
  CHECK(step(loaded, 0.5F) == Floats{0.5F});
  check_mentions(error_of([&] { step(loaded, 7); }), {"out of range"});
  CHECK(step(loaded, 0.25F) == Floats{0.75F});
}

TEST_CASE("--state names what does not fit") {
  const Bytes file = model(R"(g (float[1] x, float[3] h) => (float[3] y, float[1] z) {
    y = Add(x, h)
    z = Relu(x) })");
  const auto refusal = [&](const std::string& output, const std::string& input) {
    return error_of([&] { compile_file(file, {.import = {.states = {{input, output}}}}); });
  };
  check_mentions(refusal("h", "y"), {"--state names 'h'", "OUTPUT=INPUT"});
  check_mentions(refusal("z", "h"), {"'h' is float32 [3], and cannot take float32 [1]"});
}

TEST_CASE("two plans share one arena and keep their own state") {
  const auto accumulator = [](const Function& function) {
    Graph graph(evaluate);
    const Value x = graph.add_input("x", {Type::kFloat32, {1}});
    const Value total = graph.add_state("total", x->type, to_bytes(Floats{1}));
    graph.set_next(total, elementwise(function, {total, x}));
    graph.add_output("y", negate(elementwise(function, {total, x})));
    return compile(graph, {}).plan;
  };
  const std::array<Bytes, 2> plans{accumulator(fn::kAdd), accumulator(fn::kMul)};
  Bytes arena(64);
  std::array<Bytes, 2> states{Bytes(16), Bytes(16)};
  std::vector<Runner> runners;
  runners.reserve(2);
  for (std::size_t i = 0; i < 2; ++i)
    runners.push_back(
        *Runner::create(open_own_plan(plans.at(i)), {.arena = arena, .state = states.at(i)}));
  Floats results;
  for (const float x : {2.0F, 3.0F, 4.0F}) {
    for (Runner& runner : runners) {
      std::ranges::fill(arena, std::byte{0xFF});
      runner.input<float>(0)[0] = x;
      REQUIRE(runner.run());
      results.push_back(-runner.output<float>(0)[0]);
    }
  }
  CHECK(results == Floats{3, 2, 6, 6, 10, 24});
}

}  // namespace
}  // namespace ingot::testing
