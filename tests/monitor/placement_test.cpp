// Tests where the monitor stores a plan that is being tried or installed, on a board whose two
// flash slots are both in use.
#include "format/header.h"
#include "tests/monitor/conversation.h"

namespace ingot::monitor {
namespace {

// Returns a look-up plan that outputs `value` for index 1. It still passes its self-test, which
// looks up only index 0.
Bytes plan_giving(std::uint8_t value) {
  fb::PlanT plan = lookup_plan();
  plan.constants[4] = value;
  return serialize_plan(plan);
}

constexpr RequestHead kToRam{.command = Command::kBeginPlanInRam, .offset = 32};

struct FullBoard : Conversation {
  FullBoard() {
    board.ram_bytes = board.ram.size();
    board.flash(plan_giving(1), 0);
    board.flash(plan_giving(2), 1);
    rom_at_first = board.rom;
  }

  void load_from(Slot slot) {
    send({.command = Command::kLoad, .index = static_cast<std::uint32_t>(slot)},
         bytes_of(Settings{}));
  }
  // Checks that the loaded plan outputs `expected` for index 1. This plays the requests so far, and
  // then clears them so that a new conversation can begin.
  void check_gives(std::int32_t expected) {
    run(1);
    send({.command = Command::kReadOutput, .count = 4});
    CHECK(to_bytes(play().data) == to_bytes(bytes_of(expected)));
    line.incoming.clear();
  }
  bool flash_is_untouched() const { return board.rom == rom_at_first; }

  decltype(board.rom) rom_at_first;
};

TEST_CASE_FIXTURE(FullBoard, "a monitor lists its plans, and runs either where it lies") {
  const auto identity = [](const Bytes& plan) {
    return PlanIdentity{static_cast<std::uint32_t>(plan.size()), read_header(plan.data()).checksum};
  };
  send({.command = Command::kListPlans});
  CHECK(to_bytes(play().data) ==
        to_bytes(bytes_of(Inventory{identity(plan_giving(2)), identity(plan_giving(1)), 1})));
  load_from(Slot::kPrevious);
  check_gives(1);
  load_from(Slot::kPrevious);
  send({.command = Command::kCommit});
  check_refusal(Outcome::kFailed, "an update must be begun");
  CHECK(flash_is_untouched());
}

TEST_CASE_FIXTURE(FullBoard, "a host that sends the boot plan again erases nothing") {
  load(plan_giving(2));
  check_gives(2);
  load(plan_giving(2));
  send({.command = Command::kCommit});
  CHECK(play().head.outcome == Outcome::kOk);
  CHECK(flash_is_untouched());
}

TEST_CASE_FIXTURE(FullBoard, "a plan in RAM runs, and reaches the store only by passing a commit") {
  load(plan_giving(3), {}, kToRam);
  check_gives(3);
  fb::PlanT wrong = lookup_plan();
  ++wrong.constants[0];
  load(serialize_plan(wrong), {}, kToRam);
  send({.command = Command::kCommit});
  check_refusal(Outcome::kFailed, "differs");
  CHECK(flash_is_untouched());

  line.incoming.clear();
  load(plan_giving(3), {}, kToRam);
  send({.command = Command::kCommit});
  load_from(Slot::kBoot);
  check_gives(3);
  load_from(Slot::kPrevious);
  check_gives(2);
}

TEST_CASE_FIXTURE(FullBoard, "a plan in RAM is refused where it would overlap something") {
  SUBCASE("the end of RAM") {
    send({.command = Command::kBeginPlanInRam, .offset = UINT32_MAX, .count = UINT32_MAX});
    check_refusal(Outcome::kFailed, "too small");
  }
  SUBCASE("its own regions") {
    load(plan_giving(3), {}, {.command = Command::kBeginPlanInRam, .offset = 16});
    check_refusal(Outcome::kFailed, "too small");
  }
  SUBCASE("its own end") {
    send({.command = Command::kBeginPlanInRam, .count = 4});
    send({.command = Command::kWritePlan}, Bytes(5));
    check_refusal(Outcome::kFailed, "exact size");
  }
  SUBCASE("the regions of the boot plan") {
    load(plan_giving(3), {}, kToRam);
    load_from(Slot::kBoot);
    load_from(Slot::kSpare);
    check_refusal(Outcome::kFailed, "not an Ingot plan");
  }
  CHECK(flash_is_untouched());
}

TEST_CASE_FIXTURE(FullBoard, "a plan is unloaded before another is written over it") {
  send({.command = Command::kBeginPlan, .count = 100});
  load_from(Slot::kPrevious);
  send({.command = Command::kWritePlan}, Bytes(64));
  run(1);
  check_refusal(Outcome::kNoPlan, "no plan is loaded");
}

}  // namespace
}  // namespace ingot::monitor
