// Tests `Runner` and `Arena` on a hand-written plan: memory checks, inputs, state and error texts.
#include <ingot/text.h>

#include <string>
#include <vector>

#include "tests/runtime/sample.h"

namespace ingot::testing {
namespace {

struct Fixture {
  Flash flash;
  Plan plan = *flash.open();
  alignas(kAlignment) std::array<std::byte, 96> memory{};

  Result<Runner> create(std::size_t offset, std::size_t bytes) {
    return Runner::create(plan, {.arena = std::span(memory).subspan(offset, bytes)});
  }
  std::string text_of(Status status) const {
    std::array<char, 100> storage{};
    TextBuffer text(storage);
    describe(text, status, &plan);
    return std::string(text.view());
  }
};

TEST_CASE_FIXTURE(Fixture, "a runner computes in exactly the arena that the plan asks for") {
  auto runner = create(0, kSampleArenaBytes);
  REQUIRE(runner);
  REQUIRE(runner->set_input(0, std::array<std::int32_t, 2>{2, -3}));
  REQUIRE(runner->run());
  const std::span<const float> rows = runner->output<float>(0);
  CHECK(std::vector(rows.begin(), rows.end()) == std::vector<float>{10, 12, 2, 4});
  CHECK(text_of(create(0, kSampleArenaBytes - 1).error()) ==
        "the arena is too small (bytes needed: 32)");
}

TEST_CASE_FIXTURE(Fixture, "unsuitable memory and instruction sets are refused") {
  CHECK(create(8, 32).error().code == Code::kMemoryMisaligned);
  CHECK(Runner::create(plan, {.arena = flash.bytes()}).error().code == Code::kMemoryOverlaps);
  const Isa foreign = is_available(Isa::kSse) ? Isa::kNeon : Isa::kSse;
  CHECK(Runner::create(plan, {.arena = memory, .isa = foreign}).error().code ==
        Code::kIsaUnavailable);
}

TEST_CASE_FIXTURE(Fixture, "an input that does not fit is named for what is wrong with it") {
  Runner runner = *create(0, 32);
  CHECK(runner.set_input(1, std::array<std::int32_t, 2>{}).code == Code::kNoSuchInput);
  CHECK(runner.set_input(0, std::array<float, 2>{}).code == Code::kWrongInputType);
  CHECK(text_of(runner.set_input(0, std::array<std::int32_t, 3>{})) ==
        "the input has the wrong size (elements expected: 2)");
  CHECK(runner.input<std::int32_t>(0).size() == 2);
  CHECK(runner.input<float>(0).empty());
  CHECK(runner.output<float>(1).empty());
}

TEST_CASE_FIXTURE(Fixture, "a bad index names its step, and the runner goes on working") {
  Runner runner = *create(0, 32);
  runner.input<std::int32_t>(0)[1] = -4;
  CHECK(text_of(runner.run()) ==
        "step 0 'pick' (gather_i32): index out of range (the index is -4)");
  runner.input<std::int32_t>(0)[1] = 1;
  CHECK(runner.run());
}

TEST_CASE_FIXTURE(Fixture, "a step is not given the inputs or the scratch of the step before") {
  static Call seen;
  static constexpr Kernel kProbe{"app_probe",
                                 [](std::span<const std::byte>, Footprint& footprint) {
                                   footprint.inputs[0] = footprint.output = Extent::of<float>(2);
                                   return true;
                                 },
                                 [](const Call&) -> std::uint32_t { return 1; },
                                 [](const Call& call, Range) {
                                   seen = call;
                                   return Status();
                                 }};
  fb::PlanT probed = sample_plan();
  probed.arena_bytes = 48;
  probed.steps[0]->scratch = std::make_unique<fb::Operand>(32, 16, fb::Region::Arena);
  probed.steps[1]->inputs = {{0, 8, fb::Region::Arena}};
  probed.kernels[1] = kProbe.name;
  Flash other(probed);
  const std::array table{&kernels::gather_i32, &kProbe};
  const Result<Plan> opened = Plan::open(other.bytes(), table);
  REQUIRE(opened);
  REQUIRE(Runner::create(*opened, {.arena = memory})->run());
  CHECK(seen.inputs == decltype(seen.inputs){memory.data()});
  CHECK(seen.output == &memory[16]);
  CHECK(seen.scratch.empty());
}

TEST_CASE_FIXTURE(Fixture, "state lasts between runs until a reset") {
  fb::PlanT accumulating = sample_plan();
  accumulating.state_bytes = 16;
  accumulating.outputs[0]->data = accumulating.steps[1]->output =
      accumulating.steps[1]->inputs[0] = {0, 16, fb::Region::State};
  Flash other(accumulating);
  CHECK(Runner::create(*other.open(), {.arena = memory}).error().code == Code::kStateTooSmall);
  Arena arena(memory);
  Runner runner = *Runner::create(*other.open(), arena);
  for (const float expected : {1.0F, 2.0F, 3.0F}) {
    REQUIRE(runner.run());
    CHECK(runner.output<float>(0)[0] == expected);
  }
  runner.reset();
  CHECK(runner.output<float>(0)[0] == 0);
}

TEST_CASE_FIXTURE(Fixture, "an arena aligns, refuses with the size needed, and rewinds") {
  Arena arena(memory);
  REQUIRE(arena.allocate(3, 1));
  const Arena::Mark mark = arena.mark();
  CHECK(arena.allocate_array<std::uint32_t>(2)->data() == static_cast<void*>(&memory[4]));
  CHECK(arena.allocate(1)->data() == &memory[16]);
  CHECK(arena.allocate(65).error().value == 97);
  CHECK_FALSE(arena.allocate_array<std::uint32_t>(SIZE_MAX / 2));
  CHECK(arena.used_bytes() == 17);
  arena.rewind(mark);
  CHECK(arena.used_bytes() == 3);
  CHECK(arena.high_water_bytes() == 17);

  CHECK(Runner::create(plan, arena));
  CHECK(Runner::create(plan, arena));
  CHECK(Runner::create(plan, arena).error().value == 112);
}

TEST_CASE("a name cannot break a line of TAP, and a full buffer drops the rest") {
  std::array<char, 30> storage{};
  TextBuffer text(storage);
  text << Quoted{"a\nb#\x1B"} << INT64_MIN << "abcdef";
  CHECK(text.view() == "'a?b?\?'-9223372036854775808abc");
}

}  // namespace
}  // namespace ingot::testing
