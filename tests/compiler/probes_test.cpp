// Tests that the self-test finds faults that one run on one random input would miss. Most are found
// by probes, which test a single step on inputs that the compiler chose for it.
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include <algorithm>
#include <cmath>

#include "format/schema.h"
#include "format/write.h"
#include "host/bytes.h"
#include "host/describe.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// A faulty replacement for a kernel. It receives the `real` kernel, so that it can run that before
// or after corrupting the data.
using Harm = std::function<Status(const Kernel& real, const Call& call)>;

Status test_with_harm(const Bytes& bytes, const Kernel& real, Harm harm) {
  static std::function<Status(const Call&)> run;
  run = [&](const Call& call) { return harm(real, call); };
  const Kernel faulty{real.name, real.measure, [](const Call&) { return 1U; },
                      [](const Call& call, Range) { return run(call); }};
  std::vector<const Kernel*> table{&faulty};
  table.insert(table.end(), kernels::all().begin(), kernels::all().end());
  const Plan plan = *Plan::open(bytes, table);
  Bytes arena(plan.arena_bytes());
  Bytes state(plan.state_bytes());
  Bytes external(plan.external_bytes());
  const Status status =
      self_test(*Runner::create(plan, {.arena = arena, .state = state, .external = external}));
  run = nullptr;
  return status;
}

template <typename Change>
Harm after(Change change) {
  return [change](const Kernel& real, const Call& call) {
    const Status status = real.run_all(call);
    change(call);
    return status;
  };
}

// Returns a `Harm` that runs the real kernel on a copy of its first input, with `change` applied to
// each of that input's `count` floats.
template <typename Change>
Harm with_changed_input(std::size_t count, Change change) {
  return [=](const Kernel& real, Call call) {
    Floats changed(count);
    std::transform(call.in<float>(0), call.in<float>(0) + count, changed.begin(), change);
    call.inputs[0] = reinterpret_cast<const std::byte*>(changed.data());
    return real.run_all(call);
  };
}

// Computes x < log(exp(x)). The result depends only on rounding errors, so machines may disagree on
// every element.
Value hangs_on_rounding(Value x) {
  return elementwise(fn::kLess, {x, elementwise(fn::kLog, {elementwise(fn::kExp, {x})})});
}

Compiled compile_doubtful() {
  return compile_body({random_floats({4, 50})}, [](const Values& x) {
    return matmul(cast(hangs_on_rounding(x[0]), Type::kFloat32), weights(x[0], {50, 7}));
  });
}

Bytes with_self_test_changed(const Bytes& bytes,
                             const std::function<void(fb::SelfTestT&)>& change) {
  fb::PlanT plan;
  open_own_plan(bytes).root().UnPackTo(&plan);
  change(*plan.self_test);
  return serialize_plan(plan);
}

TEST_CASE("the steps after a result that hangs on rounding are checked, and so is that step") {
  const Compiled compiled = compile_doubtful();
  Loaded loaded(compiled);
  REQUIRE(at(loaded.plan().root().self_test()->steps(), 4).check() == fb::Check::Unchecked);
  CHECK(loaded.notes().empty());
  StringSink tap;
  CHECK(self_test(loaded.runner(), &tap));
  CHECK(tap.text.find("SKIP") == std::string::npos);
  CHECK(tap.text.ends_with("\n# checked 5 of 5 steps\n"));

  const Harm flips = after([](const Call& call) { call.output[199] ^= std::byte{1}; });
  CHECK(test_with_harm(compiled.plan, kernels::elementwise_less_f32, flips).step == 2);
  const Harm zeroes = after([](const Call& call) { call.out<float>()[27] = 0; });
  CHECK(test_with_harm(compiled.plan, kernels::matmul_f32, zeroes).step == 4);
}

TEST_CASE("an output that hangs on rounding must be what the steps gave one by one") {
  struct SkipsTheLast final : Accelerator {
    std::uint32_t run(Runner& /*runner*/, Range steps) override {
      if (steps.begin == 0) is_whole = steps.size() == 5;
      return is_whole && steps.begin == 4 ? 5 : steps.begin;
    }
    void describe(TextSink& sink) const override { sink << "a skipper"; }
    bool is_whole = false;
  } skipper;
  const Loaded loaded(compile_doubtful());
  Bytes arena(loaded.plan().arena_bytes());
  auto runner = Runner::create(loaded.plan(), {.arena = arena, .accelerator = &skipper});
  CHECK(self_test(*runner).code == Code::kOutputDiverged);
}

TEST_CASE("a self-test that leaves steps unchecked is no pass") {
  Loaded loaded({with_self_test_changed(compile_doubtful().plan,
                                        [](fb::SelfTestT& test) { test.probes.clear(); })});
  StringSink tap;
  CHECK(self_test(loaded.runner(), &tap).code == Code::kSelfTestIncomplete);
  check_mentions(tap.text, {"(matmul_f32) # SKIP unchecked\n", "\nBail out! steps are unchecked",
                            "\n# checked 2 of 5 steps\n"});
}

TEST_CASE("a malformed probe is refused before it touches anything") {
  const Bytes sound = compile_doubtful().plan;
  const auto check_refuses = [&](const std::function<void(fb::SelfTestT&)>& change) {
    Loaded loaded({with_self_test_changed(sound, change)});
    CHECK(self_test(loaded.runner()).code == Code::kPlanMalformed);
  };
  for (const fb::Probe& probe :
       {fb::Probe(5, 0, 0, 0, 0, 0, 1, 1), fb::Probe(0, 0, 0, 0, 0, 0, 65, 1),
        fb::Probe(0, UINT32_MAX, 0, 0, 0, 1, 1, 1)})
    check_refuses([&](fb::SelfTestT& test) { test.probes = {probe}; });
  check_refuses(
      [](fb::SelfTestT& test) { test.probes.assign(5, fb::Probe(0, 0, 0, 0, 0, 0, 0, 1)); });
  // Each fill is malformed. The first three read beyond the self-test's stored values, the fourth
  // has an unknown type, and the last would write into the weights.
  for (const fb::Fill& fill :
       {fb::Fill(-1, 0, 0, fb::Pattern::Picks, 0, 0),
        fb::Fill(0, UINT32_MAX, 0, fb::Pattern::Picks, 0, 0),
        fb::Fill(0, 0, 0, fb::Pattern::Copy, 0, 0), fb::Fill(0, 0, 0, fb::Pattern::Range, 99, 0),
        fb::Fill(0, 0, 0, fb::Pattern::Range, 0, 1)}) {
    check_refuses([&](fb::SelfTestT& test) {
      test.probes = {fb::Probe(4, 0, 0, 0, 0, 1, 1, 1)};
      test.fills = {fill};
    });
  }
}

TEST_CASE("one float that is 1% off shows among a million, deep in a network") {
  constexpr std::size_t kCount = 1 << 20;
  const Compiled compiled =
      compile_body({random_floats({kCount / 16, 16})},
                   [](const Values& x) {
                     Value hidden = x[0];
                     for (int layer = 0; layer < 3; ++layer)
                       hidden = matmul(hidden, weights(x[0], {16, 16}));
                     return elementwise(fn::kSin, {hidden});
                   },
                   {.target = "cortex-m0", .memory = {.are_all_external = true}});
  for (const std::size_t wrong : {std::size_t{0}, kCount / 3, kCount - 1}) {
    // A typical sine has a magnitude of 0.7, so adding 0.007 is an error of 1%.
    const Harm harm = after([=](const Call& call) { call.out<float>()[wrong] += 0.007F; });
    const Status status = test_with_harm(compiled.plan, kernels::elementwise_sin_f32, harm);
    CHECK(status.code == Code::kStepDiverged);
    CHECK(status.step == 3);
  }
}

TEST_CASE("ties and NaN are tried on a step that compares, even if it takes one value") {
  const Compiled compiled = compile_body({random_floats({1})}, [](const Values& x) {
    return bucketize(x[0], constant(x[0], Tensor::of({3}, Floats{0.1F, 2.7F, 30.3F})),
                     {.nan_bucket = 3}, Type::kInt32);
  });
  const Harm flips_ties = with_changed_input(1, [](float x) { return std::nextafter(x, 1e9F); });
  CHECK(test_with_harm(compiled.plan, kernels::bucketize_f32_i32, flips_ties).step == 0);
  const Harm loses_nan = with_changed_input(1, [](float x) { return std::isnan(x) ? 0 : x; });
  CHECK(test_with_harm(compiled.plan, kernels::bucketize_f32_i32, loses_nan).step == 0);
  CHECK(test_with_harm(compiled.plan, kernels::bucketize_f32_i32, after([](const Call&) {})));
}

TEST_CASE("both ends of a clamp are reached, though the test input reaches neither") {
  const Compiled compiled = compile_body({random_floats({40})}, [](const Values& x) {
    return quantize(x[0], Type::kInt8, {.scales = {0.02F}, .zero_points = {0}}, fn::kQuantizeEven);
  });
  for (const int end : {-128, 127}) {
    const Harm wraps = after([=](const Call& call) {
      std::replace(call.out<std::int8_t>(), call.out<std::int8_t>() + 40, end, -1 - end);
    });
    CHECK(test_with_harm(compiled.plan, kernels::elementwise_quantize_even_i8, wraps).step == 0);
  }
}

TEST_CASE("stretches of zeros, huge values and the ends of a table are tried") {
  const Compiled compiled =
      compile_body({random_floats({1, 200}), Tensor::of({1}, Integers{0})}, [](const Values& x) {
        const Value row = gather(weights(x[0], {5000, 8}), x[1], 0);
        return elementwise(fn::kTanh, {matmul(add(matmul(x[0], weights(x[0], {200, 8})), row),
                                              weights(x[0], {8, 30}))});
      });
  const Harm trips_on_zeros = after([](const Call& call) {
    if (call.in<float>(0)[0] == 0 && call.in<float>(0)[7] == 0) call.out<float>()[0] += 1;
  });
  CHECK(!test_with_harm(compiled.plan, kernels::matmul_f32, trips_on_zeros));
  const Harm overflows = with_changed_input(30, [](float x) { return x > 89 ? NAN : x; });
  CHECK(!test_with_harm(compiled.plan, kernels::elementwise_tanh_f32, overflows));
  for (const std::int64_t index : {4999, -5000}) {
    const Harm misses_the_end = after([=](const Call& call) {
      if (call.in<std::int64_t>(1)[0] == index) call.out<float>()[0] = 0;
    });
    CHECK(!test_with_harm(compiled.plan, kernels::gather_i64, misses_the_end));
  }
}

TEST_CASE("a small integer plan with state makes a stream of runs") {
  Graph graph(evaluate);
  const Value x = graph.add_input("x", {Type::kInt32, {1}});
  const Value count = graph.add_state("count", {Type::kInt32, {1}});
  graph.set_next(count, add(count, scalar(count, 1)));
  graph.add_output("y", elementwise(fn::kMul, {x, count}));
  const Harm wraps_early = after([](const Call& call) {
    if (call.out<std::int32_t>()[0] == 32) call.out<std::int32_t>()[0] = 0;
  });
  CHECK(test_with_harm(compile(graph).plan, kernels::elementwise_add_i32, wraps_early).code ==
        Code::kStateDiverged);
}

TEST_CASE("state that is lost between runs shows, also after a result that hangs on rounding") {
  // A faulty accelerator that clears the first `bytes` bytes of the state before each whole run.
  struct Forgetful final : Accelerator {
    std::uint32_t run(Runner& runner, Range steps) override {
      if (steps.begin == 0 && steps.size() > 1)
        std::ranges::fill(runner.write({0, bytes, fb::Region::State}), std::byte{0});
      return steps.begin;
    }
    void describe(TextSink& sink) const override { sink << "a forgetful device"; }
    std::uint32_t bytes = 0;
  };
  for (const bool is_doubtful : {false, true}) {
    Graph graph(evaluate);
    const Value x = graph.add_input("x", {Type::kFloat32, {50}});
    const Value peak = graph.add_state("peak", {Type::kFloat32, {50}});
    // The state is a running maximum, which does not change if the same input is repeated.
    graph.set_next(
        peak, elementwise(fn::kMax,
                          {peak, is_doubtful ? cast(hangs_on_rounding(x), Type::kFloat32) : x}));
    // The output is true for any ordinary state, so it cannot reveal that the state was lost.
    graph.add_output("y", elementwise(fn::kLess, {peak, scalar(x, 1000)}));
    const Loaded loaded(compile(graph));
    Bytes arena(loaded.plan().arena_bytes());
    Bytes state(loaded.plan().state_bytes());
    for (const std::uint32_t lost : {0, is_doubtful ? 200 : 100}) {
      Forgetful device;
      device.bytes = lost;
      auto runner =
          Runner::create(loaded.plan(), {.arena = arena, .state = state, .accelerator = &device});
      StringSink tap;
      CHECK(self_test(*runner, &tap).code == (lost != 0 ? Code::kStateDiverged : Code::kOk));
      check_mentions(tap.text, {" - the state, over later runs\n"});
    }
  }
}

}  // namespace
}  // namespace ingot::testing
