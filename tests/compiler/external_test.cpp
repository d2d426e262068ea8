// Tests external inputs and outputs, which live in the caller's own buffers and not in the arena.
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include "compiler/import/activations.h"
#include "format/plan_generated.h"
#include "format/write.h"
#include "host/bytes.h"
#include "host/describe.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

using Four = std::array<float, 4>;

// Compiles y = -relu(x). Both steps could run in place, so they would overwrite an input that the
// compiler failed to protect.
Bytes external_plan(MemoryOptions memory = {.are_all_external = true}) {
  return compile_body({random_floats({4})}, [](const Values& x) { return negate(relu(x[0])); },
                      {.memory = std::move(memory)})
      .plan;
}

struct Fixture {
  explicit Fixture(Bytes plan_bytes = external_plan())
      : bytes(std::move(plan_bytes)),
        arena(memory),
        runner(*Runner::create(open_own_plan(bytes), arena)) {}

  Bytes bytes;
  Bytes memory = Bytes(256);
  Arena arena;
  Runner runner;
};

TEST_CASE("an external input is never written, and the buffers may change between runs") {
  Fixture f;
  static constexpr Four kInFlash{1, -2, 3, -4};
  Four frame{-5, 6, -7, 8};
  std::array<Four, 2> results{};
  CHECK(f.runner.plan().input(0).is_external);
  REQUIRE(f.runner.bind_input(0, kInFlash));
  REQUIRE(f.runner.bind_output(0, results[0]));
  REQUIRE(f.runner.run());
  REQUIRE(f.runner.bind_input(0, frame));
  REQUIRE(f.runner.bind_output(0, results[1]));
  REQUIRE(f.runner.run());
  CHECK(results == std::array<Four, 2>{{{-1, 0, -3, 0}, {0, -6, 0, -8}}});
  CHECK(frame == Four{-5, 6, -7, 8});
  CHECK(f.runner.output<float>(0).data() == results[1].data());
  CHECK(self_test(f.runner));
}

TEST_CASE("a buffer that is missing or does not fit is refused") {
  Fixture f;
  const Four constant{};
  Four buffer{};
  CHECK(Runner::create(f.runner.plan(), {.arena = f.memory}).error().code == Code::kTooFewBindings);
  CHECK(f.runner.run().code == Code::kInputNotBound);
  CHECK(f.runner.set_input(0, constant).code == Code::kInputNotBound);
  CHECK(f.runner.bind_input(1, buffer).code == Code::kNotExternal);
  CHECK(f.runner.bind_input(0, std::span(buffer).first(3)).code == Code::kWrongBuffer);
  const std::array<std::int32_t, 4> integers{};
  CHECK(f.runner.bind_input(0, integers).code == Code::kWrongBuffer);
  REQUIRE(f.runner.bind_input(0, constant));
  CHECK(f.runner.run().code == Code::kOutputNotBound);
  REQUIRE(f.runner.bind_output(0, buffer));
  CHECK(self_test(f.runner).code == Code::kInputIsReadOnly);
  REQUIRE(f.runner.bind_input(0, buffer));
  CHECK(f.runner.run().code == Code::kMemoryOverlaps);

  Fixture mixed(external_plan({.external = {"x0"}}));
  CHECK(mixed.runner.bind_output(0, buffer).code == Code::kNotExternal);
  CHECK(mixed.runner.bind_input(0, mixed.runner.output<float>(0)).code == Code::kMemoryOverlaps);
  check_mentions(error_of([] { external_plan({.external = {"z"}}); }),
                 {"--external names 'z'", "'x0', 'y'"});
}

TEST_CASE("an input that is also an output, twice, has three buffers") {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kFloat32, {2}});
  graph.add_output("a", x);
  graph.add_output("b", x);
  Loaded loaded(compile(graph, {.memory = {.are_all_external = true}}));
  const Tensor input = random_floats({2});
  CHECK((loaded.run({input}) == std::vector{input, input}));
  CHECK(loaded.plan().external_bytes() == 3 * kAlignment);
}

TEST_CASE("a plan that would write to an external input, or leave its buffer, does not open") {
  const auto open_changed = [](void (*change)(fb::PlanT&)) {
    fb::PlanT plan;
    fb::GetPlan(external_plan().data())->UnPackTo(&plan);
    change(plan);
    return Plan::open(serialize_plan(plan), kernels::all()).error().code;
  };
  CHECK(open_changed([](fb::PlanT&) {}) == Code::kOk);
  CHECK(open_changed([](fb::PlanT& p) { p.steps[0]->output = p.inputs[0]->data; }) ==
        Code::kBadOperand);
  CHECK(open_changed([](fb::PlanT& p) { p.steps[0]->inputs[0] = {4, 16, fb::Region::External}; }) ==
        Code::kBadOperand);
  CHECK(open_changed([](fb::PlanT& p) { p.outputs[0]->data = p.inputs[0]->data; }) ==
        Code::kPlanMalformed);
  CHECK(open_changed([](fb::PlanT& p) { p.external_bytes = 16; }) == Code::kPlanMalformed);
}

}  // namespace
}  // namespace ingot::testing
