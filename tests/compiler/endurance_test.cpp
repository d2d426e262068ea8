// Tests that a plan stays correct over a million runs, and when several threads share it.
#include <ingot/kernels.h>

#include <thread>

#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// Compiles a plan with two states: a counter that wraps every 1,000 runs, and a leaky integrator
// (level = level / 2 + x).
Compiled counter_and_filter() {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kFloat32, {4}});
  const Value count = graph.add_state("count", {Type::kInt32, {1}});
  const Value level = graph.add_state("level", {Type::kFloat32, {4}});
  const Value next_count =
      elementwise(fn::kMod, {add(count, scalar(count, 1)), scalar(count, 1000)});
  const Value next_level = add(elementwise(fn::kMul, {level, scalar(x, 0.5)}), x);
  graph.set_next(count, next_count);
  graph.set_next(level, next_level);
  graph.add_output("count", next_count);
  graph.add_output("level", next_level);
  return compile(graph);
}

TEST_CASE("a million runs of a stateful plan drift in neither results nor memory") {
  const Compiled compiled = counter_and_filter();
  const Plan plan = *Plan::open(compiled.plan, kernels::all());
  Bytes memory(4096, std::byte{0xA5});
  Arena arena(memory);
  Runner runner = *Runner::create(plan, arena);
  Bytes after_a_thousand;
  std::size_t wrong = 0;
  for (std::int32_t run = 1; run <= 1'000'000; ++run) {
    std::ranges::fill(runner.input<float>(0), 3.0F);
    const bool is_right = runner.run() && runner.output<std::int32_t>(0)[0] == run % 1000 &&
                          (run < 100 || runner.output<float>(1)[3] == 6);
    wrong += is_right ? 0 : 1;
    if (run == 1000) after_a_thousand = memory;
  }
  CHECK(wrong == 0);
  CHECK((memory == after_a_thousand));
}

TEST_CASE("runners on separate threads share one plan") {
  const Tensor input = random_floats({24, 40});
  const Compiled compiled = compile_body(
      {input}, [](const Values& x) { return softmax(matmul(x[0], weights(x[0], {40, 33})), 1); });
  const Bytes expected = Loaded(compiled).run({input})[0].bytes;
  const Plan plan = *Plan::open(compiled.plan, kernels::all());
  std::array<std::size_t, 4> right{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(right.size());
    for (std::size_t& count : right) {
      threads.emplace_back([&] {
        Bytes arena(plan.arena_bytes());
        Runner runner = *Runner::create(plan, {.arena = arena});
        for (int run = 0; run < 500; ++run) {
          count += runner.set_input(0, input.values<float>()) && runner.run() &&
                   std::ranges::equal(runner.output_bytes(0), expected);
        }
      });
    }
  }
  CHECK(std::ranges::count(right, 500) == 4);
}

}  // namespace
}  // namespace ingot::testing
