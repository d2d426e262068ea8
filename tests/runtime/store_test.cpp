// Tests plan updates and rollbacks in `SlotStore`, on a simulated NOR flash that can lose power
// during any operation.
#include "tests/runtime/nor.h"

namespace ingot::testing {
namespace {

TEST_CASE("whenever power fails in an update, the board boots the old plan or the new") {
  Nor nor;
  SUBCASE("torn words read as garbage") {}
  SUBCASE("torn words are unreadable") { nor.has_ecc = true; }
  Bytes old_plan;
  for (int number = 1; number <= 4; ++number) {
    const Bytes new_plan = version(number);
    const int operations =
        cut_everywhere(nor, old_plan, new_plan, [&](Nor& cut) { return update(cut, new_plan); });
    CHECK(operations > std::ssize(new_plan) / 32);
    REQUIRE(update(nor, new_plan) == Code::kOk);
    old_plan = new_plan;
  }
  CHECK(cut_everywhere(nor, version(4), version(3),
                       [](Nor& cut) { return boot(cut).roll_back().code; }) == 1);
}

TEST_CASE("a plan that fails any check leaves the old one current") {
  Nor nor;
  REQUIRE(update(nor, version(1)) == Code::kOk);
  Bytes damaged = version(2);
  damaged.back() ^= std::byte{1};
  CHECK(update(nor, damaged) == Code::kPlanDamaged);
  fb::PlanT wrong = tested_plan(2);
  wrong.constants[3] ^= 1;
  CHECK(update(nor, serialize_plan(wrong)) == Code::kStepDiverged);
  wrong = tested_plan(2);
  wrong.arena_bytes *= 2;
  CHECK(update(nor, serialize_plan(wrong)) == Code::kArenaTooSmall);
  CHECK(update(nor, serialize_plan(sample_plan())) == Code::kNoSelfTest);
  CHECK(update(nor, version(2), nullptr, {}) == Code::kKernelMissing);
  CHECK(update(nor, Bytes(Nor::kSlotBytes)) == Code::kStoreTooSmall);

  struct Picky final : CommitHook {
    bool accepts(const Plan& plan) override { return plan.metadata(0).value.size() > 20; }
  } hook;
  CHECK(update(nor, version(2), &hook) == Code::kPlanRejected);
  CHECK(booted_plan(nor) == version(1));
  CHECK(boot(nor).roll_back().code == Code::kNoPreviousPlan);
  CHECK(update(nor, version(3), &hook) == Code::kOk);
}

// Returns a flash in which `version(2)` is the current plan and `version(1)` is the previous one.
Nor flash_with_two_plans() {
  Nor nor;
  REQUIRE(update(nor, version(1)) == Code::kOk);
  REQUIRE(update(nor, version(2)) == Code::kOk);
  return nor;
}

TEST_CASE("installing the current plan again leaves the flash alone") {
  Nor nor = flash_with_two_plans();
  nor.fail_after(0, 1);
  CHECK(update(nor, version(2)) == Code::kOk);
  CHECK(update(nor, version(2), nullptr, {}) == Code::kKernelMissing);
  CHECK(boot(nor).begin(100));
  REQUIRE(!nor.has_failed());
  nor.fail_after(INT32_MAX, 0);
  CHECK(boot(nor).roll_back());
  CHECK(booted_plan(nor) == version(1));
}

TEST_CASE("a plan that differs from the current one only at its end is stored whole") {
  Nor nor = flash_with_two_plans();
  Bytes other = version(2);
  other.back() ^= std::byte{1};
  SlotStore store = boot(nor);
  REQUIRE(store.begin(other.size()));
  REQUIRE(store.write(std::span(other).first(other.size() - 1)));
  CHECK(to_bytes(store.previous()) == version(1));
  REQUIRE(store.write(std::span(other).last(1)));
  CHECK(to_bytes(store.incoming()) == other);
  CHECK(to_bytes(store.current()) == version(2));
}

TEST_CASE("neither a copy of the current plan nor an uncommitted plan is one to roll back to") {
  Nor nor;
  REQUIRE(update(nor, version(1)) == Code::kOk);
  SUBCASE("a copy") { REQUIRE(update(nor, version(1)) == Code::kOk); }
  SUBCASE("uncommitted") {
    SlotStore store = boot(nor);
    REQUIRE(store.begin(version(2).size()));
    REQUIRE(store.write(version(2)));
  }
  CHECK(!boot(nor).update_erases_previous());
  CHECK(boot(nor).roll_back().code == Code::kNoPreviousPlan);
  CHECK(booted_plan(nor) == version(1));
}

TEST_CASE(
    "an unreadable block anywhere in a slot leaves the other slot and later updates working") {
  const Nor start = flash_with_two_plans();
  constexpr std::size_t kBlocks = Nor::kSlotBytes / sizeof(Nor::Block);
  for (std::size_t block = 0; block < 2 * kBlocks; ++block) {
    CAPTURE(block);
    const bool is_newer = block >= kBlocks;
    const std::size_t at = block % kBlocks * sizeof(Nor::Block);
    const bool is_used =
        at == 0 || (at >= SlotStore::kPlanOffset &&
                    at - SlotStore::kPlanOffset < version(is_newer ? 2 : 1).size());
    Nor nor = start;
    nor.unreadable.at(block) = true;
    CHECK(booted_plan(nor) == version(is_used && is_newer ? 1 : 2));
    CHECK(previous_plan(nor) == (is_used ? Bytes() : version(1)));
    CHECK(update(nor, version(3)) == Code::kOk);
    CHECK(booted_plan(nor) == version(3));
  }
}

TEST_CASE("flash that is unreadable throughout holds no plan, and takes one") {
  Nor nor = flash_with_two_plans();
  nor.unreadable.fill(true);
  SUBCASE("with its records") {}
  SUBCASE("but for its records") {
    nor.unreadable[0] = nor.unreadable[nor.unreadable.size() / 2] = false;
  }
  CHECK(booted_plan(nor).empty());
  CHECK(update(nor, version(3)) == Code::kOk);
  CHECK(booted_plan(nor) == version(3));
}

TEST_CASE("an update's calls must come in order") {
  Nor nor;
  SlotStore store = boot(nor);
  CHECK(store.write(Bytes(1)).code == Code::kUpdateOutOfOrder);
  REQUIRE(store.begin(10));
  CHECK(store.write(Bytes(11)).code == Code::kUpdateOutOfOrder);
  REQUIRE(store.write(Bytes(9)));
  CHECK(store.commit(kernels::all(), {}).code == Code::kUpdateOutOfOrder);
  CHECK(store.current().empty());
}

TEST_CASE("a plan that decays gives way to the one before, and alone is reported") {
  Nor nor;
  REQUIRE(update(nor, version(1)) == Code::kOk);
  REQUIRE(update(nor, version(2)) == Code::kOk);
  nor.cells[Nor::kSlotBytes + 200] ^= std::byte{4};
  CHECK(booted_plan(nor) == version(1));
  nor.cells[200] ^= std::byte{4};
  CHECK(Plan::open(boot(nor).current(), kernels::all()).error().code == Code::kPlanDamaged);
  CHECK(update(nor, version(3)) == Code::kOk);
  CHECK(booted_plan(nor) == version(3));
}

}  // namespace
}  // namespace ingot::testing
