// Tests the self-test that the compiler puts in a plan: it must pass on correct kernels, and name
// the first step that a faulty kernel or accelerator gets wrong.
#include <ingot/self_test.h>

#include <algorithm>

#include "format/schema.h"
#include "host/describe.h"
#include "kernels/catalog/catalog.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

// A small ranking model: bucketize, two gathers, concatenation, matmul, softmax and argmax.
Value ranker(const Values& x) {
  const Value buckets =
      bucketize(x[0], constant(x[0], Tensor::of({3}, Floats{10, 20, 30})), {}, Type::kInt32);
  const Value first = gather(constant(x[0], random_floats({4, 8})), buckets, 0);
  const Value second = gather(constant(x[0], random_floats({7, 8}, 2)), x[1], 0);
  const Value logits =
      matmul(concat({first, second}, 1), constant(x[0], random_floats({16, 20}, 3)));
  return find_extreme(fn::kArgMax, softmax(logits, 1), 1, false);
}

Compiled compile_ranker() {
  return compile_body({random_floats({12}), Tensor::of({12}, Integers(12))}, ranker);
}

// A faulty kernel. It runs the kernel `real`, and then flips the lowest bit of the output's byte
// number `byte`.
struct Fault {
  static inline const Kernel* real = nullptr;
  static inline std::size_t byte = 0;

  static Status run(const Call& call, Range tiles) {
    const Status status = real->run(call, tiles);
    call.output[byte] ^= std::byte{1};
    return status;
  }
};

TEST_CASE("the self-test passes on every instruction set, and checks every step") {
  for (const Isa isa : kIsas) {
    if (!is_available(isa)) continue;
    Loaded loaded(compile_ranker(), isa);
    StringSink tap;
    CHECK(self_test(loaded.runner(), &tap));
    CHECK(loaded.notes().empty());
    check_mentions(tap.text,
                   {"TAP version 13\n1..10\nok 1 - plan checksum\n", "ok 10 - output 0 'y'\n"});
    CHECK(tap.text.find("SKIP") == std::string::npos);
  }
}

TEST_CASE("the self-test repeats an accelerator's run, and names a step that races") {
  // An accelerator that mimics a race. Step 3 is correct when it runs alone. From the fourth whole
  // run on, it writes zeros when it follows other steps.
  struct Racer final : Accelerator {
    std::uint32_t run(Runner& runner, Range steps) override {
      if (steps.begin == 0 && steps.size() > 1) is_racing = ++long_runs > 3;
      if (steps.begin != 3 || !is_racing) return steps.begin;
      std::ranges::fill(runner.write(*at(runner.plan().root().steps(), 3).output()), std::byte{0});
      return 4;
    }
    void describe(TextSink& sink) const override { sink << "a racer"; }
    int long_runs = 0;
    bool is_racing = false;
  } racer;
  const Loaded loaded(compile_ranker());
  Bytes arena(loaded.plan().arena_bytes());
  Result<Runner> runner = Runner::create(loaded.plan(), {.arena = arena, .accelerator = &racer});
  REQUIRE(runner);
  StringSink tap;
  CHECK(self_test(*runner, &tap).step == 3);
  check_mentions(tap.text,
                 {"\nok 10 - output 0 'y'\nnot ok 11 - 8 more runs on a racer\n# step 3 '"});
}

TEST_CASE("the self-test names the first step of a faulty kernel") {
  const Compiled compiled = compile_ranker();
  const Names names = Loaded(compiled).kernels();
  for (const std::string& name : names) {
    Fault::real = find_kernel(kernels::all(), name);
    // Flipping the lowest bit of a float32's byte 2 changes its value by less than 1%.
    Fault::byte = find_entry(name)->result == Type::kFloat32 ? 2 : 0;
    Kernel faulty = *Fault::real;
    faulty.run = Fault::run;
    std::vector<const Kernel*> table{&faulty};
    table.insert(table.end(), kernels::all().begin(), kernels::all().end());
    const Plan plan = *Plan::open(compiled.plan, table);
    Bytes arena(plan.arena_bytes());
    Runner runner = *Runner::create(plan, {.arena = arena});

    StringSink tap;
    const Status status = self_test(runner, &tap);
    const auto first = std::ranges::find(names, name) - names.begin();
    CHECK(status.code == Code::kStepDiverged);
    CHECK(status.step == first);
    check_mentions(tap.text,
                   {fmt::format("not ok {} - step {} 'body' ({})", first + 2, first, name)});
  }
}

TEST_CASE("the self-test notices a plan that changed after it opened") {
  Compiled compiled = compile_ranker();
  const Plan plan = open_own_plan(compiled.plan);
  Bytes arena(plan.arena_bytes());
  Runner runner = *Runner::create(plan, {.arena = arena});
  compiled.plan[40] ^= std::byte{1};
  CHECK(self_test(runner).code == Code::kPlanDamaged);
}

TEST_CASE("cancellation raises no false alarm") {
  // Each model is one long dot product whose terms nearly cancel, so the rounding error is large
  // relative to the result.
  for (std::uint32_t seed = 1; seed <= 200; ++seed) {
    Loaded loaded(compile_body({random_floats({2000})}, [&](const Values& x) {
      return matmul(x[0], constant(x[0], random_floats({2000}, seed + 1)));
    }));
    REQUIRE(self_test(loaded.runner()));
  }
}

TEST_CASE("the self-test finds inputs that the model accepts, or says that it found none") {
  const std::vector<Tensor> inputs{Tensor::of({500}, Integers(500, 1))};
  Loaded divides(
      compile_body(inputs, [](const Values& x) { return divide(scalar(x[0], 100), x[0]); }));
  CHECK(self_test(divides.runner()));

  const Body far_index = [](const Values& x) {
    return gather(constant(x[0], random_floats({3})), add(x[0], scalar(x[0], 1000)), 0);
  };
  Loaded fails(compile_body(inputs, far_index));
  CHECK(self_test(fails.runner()).code == Code::kNoSelfTest);
  check_mentions(fails.notes().at(0), {"no self-test", "index out of range", "--test-data"});

  Loaded given(
      compile_body(inputs, far_index, {.test_inputs = {Tensor::of({500}, Integers(500, -999))}}));
  CHECK(self_test(given.runner()));
}

TEST_CASE("the same model gives the same plan") {
  CHECK(compile_ranker().plan == compile_ranker().plan);
}

}  // namespace
}  // namespace ingot::testing
