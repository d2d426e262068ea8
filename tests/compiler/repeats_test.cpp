// Tests plans with repeats and lengths through the runtime's API, and what `Plan::open` refuses.
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include "format/plan_generated.h"
#include "format/write.h"
#include "host/describe.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// Doubles x in a loop of 3 turns, within one that goes on while the sum is below 1,000.
Value doubling(const Values& x) {
  const auto is_small = [](Value y) {
    return elementwise(fn::kLess, {reduce(fn::kSum, y, {0}, false), scalar(y, 1000)});
  };
  Repeating outer(INT32_MAX, is_small(x[0]), 4);
  const Value before = outer.carry(x[0]);
  Repeating inner(3, scalar(*x[0]->graph, Type::kBool, 1), 3);
  const Value own = inner.carry(before);
  inner.set_next(own, add(own, own));
  inner.close();
  outer.set_next(before, inner.after(own));
  outer.close(is_small(inner.after(own)));
  return outer.after(before);
}

Tensor pair_of(float a, float b) { return Tensor::of({2}, Floats{a, b}); }

TEST_CASE("nested loops run, resume and fail beyond their bound") {
  Loaded loaded(compile_body({pair_of(1, 2)}, doubling));
  CHECK(describe(self_test(loaded.runner()), &loaded.plan()) == "success");
  CHECK(loaded.run({pair_of(1, 2)})[0] == pair_of(512, 1024));
  CHECK(loaded.run({pair_of(999, 2)})[0] == pair_of(999, 2));
  CHECK(error_of([&] { loaded.run({pair_of(0, 0)}); }).ends_with("(--max-turns is 4)"));

  REQUIRE(loaded.runner().set_input(0, Floats{10, 20}));
  for (Progress progress; !progress.is_done();) REQUIRE(loaded.runner().resume(progress, 1));
  CHECK(to_bytes(loaded.runner().output_bytes(0)) == pair_of(640, 1280).bytes);
}

TEST_CASE("a plan opens only if its loops are bounded") {
  const Bytes sound = compile_body({pair_of(1, 2)}, doubling, {.self_test = false}).plan;
  const Result<Plan> opened = Plan::open(sound, kernels::all());
  REQUIRE(opened);
  std::vector<std::size_t> ends;
  std::uint64_t one_turn = 0;
  for (std::size_t i = 0; i < opened->step_count(); ++i) {
    one_turn += opened->step_work(i);
    if (opened->step(i).kernel == &kernels::control_end) ends.push_back(i);
  }
  REQUIRE(ends.size() == 2);
  CHECK(opened->work() >= one_turn + 11 * opened->step_work(ends[0] - 1));
  CHECK(Plan::open(sound, kernels::all(), {opened->work() - 1}).error().code == Code::kTooMuchWork);

  const auto code_after = [&](const auto& change) {
    const std::unique_ptr<fb::PlanT> plan(opened->root().UnPack());
    change(plan->steps);
    return Plan::open(serialize_plan(*plan), kernels::all()).error().code;
  };
  CHECK(code_after([](auto& /*steps*/) {}) == Code::kOk);
  // The inner loop would then reset the outer one's counter.
  CHECK(code_after([&](auto& steps) {
          steps[ends[0]]->output = steps[ends[0]]->inputs[2] = steps[ends[1]]->output;
        }) == Code::kPlanMalformed);
  // The inner loop would begin before the outer one.
  CHECK(code_after([&](auto& steps) {
          std::swap(steps[ends[0]]->params, steps[ends[1]]->params);
        }) == Code::kPlanMalformed);
}

TEST_CASE("carried values that swap places keep their old values for the whole turn") {
  const auto rotate = [](const Values& x) {
    Repeating loop(5, scalar(*x[0]->graph, Type::kBool, 1), 5);
    const Value a = loop.carry(x[0]);
    const Value b = loop.carry(x[1]);
    loop.set_next(a, add(a, b));
    loop.set_next(b, a);
    loop.close();
    return concat({loop.after(a), loop.after(b)}, 0);
  };
  const std::vector inputs{pair_of(1, 2), pair_of(0, 1)};
  CHECK(Loaded(compile_body(inputs, rotate)).run(inputs)[0] ==
        Tensor::of({4}, Floats{8, 21, 5, 13}));
}

}  // namespace
}  // namespace ingot::testing
