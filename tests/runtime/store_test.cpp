// Tests plan updates and rollbacks in `SlotStore`, on a simulated NOR flash that can lose power
// during any operation.
#include <ingot/slot_store.h>

#include <algorithm>
#include <random>

#include "runtime/fingerprint.h"
#include "tests/runtime/sample.h"

namespace ingot::testing {
namespace {

// A simulated NOR flash, in which erasing sets bits and programming clears them. The operation
// during which the power fails is torn (left partly done), and later operations have no effect.
// With `has_ecc`, the blocks that a torn operation touched are unreadable until they are erased.
class Nor final : public ingot::Flash {
 public:
  static constexpr std::size_t kSectorBytes = 256;
  static constexpr std::size_t kSlotBytes = 4 * kSectorBytes;
  // The number of ways in which an operation can be torn. In order, it has written: nothing, the
  // first half, the second half, random bits, all but one bit, all but the ECC bits, or everything.
  static constexpr int kTears = 7;

  Nor() { cells.fill(std::byte{0x5A}); }

  std::span<const std::byte> slot(std::size_t i) const {
    return std::span(cells).subspan(i * kSlotBytes, kSlotBytes);
  }
  void fail_after(int operations, int tear) {
    left_ = operations;
    tear_ = tear;
  }
  bool has_failed() const { return left_ < 0; }

  std::size_t erase(const std::byte* address) override {
    const std::size_t at = address - cells.data();
    REQUIRE(at % kSectorBytes == 0);
    change(at, Bytes(kSectorBytes, std::byte{0xFF}));
    return kSectorBytes;
  }
  void program(const std::byte* address, const Block& block) override {
    const std::size_t at = address - cells.data();
    REQUIRE(at % block.size() == 0);
    if (!has_failed()) REQUIRE(std::count(address, address + block.size(), std::byte{0xFF}) == 32);
    if (!has_failed()) REQUIRE(!is_unreadable(address));
    change(at, to_bytes(block));
  }

  bool try_read(const std::byte* address, Block& block) override {
    REQUIRE((address - cells.data()) % block.size() == 0);
    return !is_unreadable(address) && Flash::try_read(address, block);
  }
  bool is_unreadable(const std::byte* address) const {
    return unreadable.at((address - cells.data()) / sizeof(Block));
  }

  alignas(kAlignment) std::array<std::byte, 2 * kSlotBytes> cells{};
  std::array<bool, 2 * kSlotBytes / sizeof(Block)> unreadable{};
  bool has_ecc = false;

 private:
  void change(std::size_t at, const Bytes& wanted) {
    if (has_failed()) return;
    const bool is_torn = left_-- == 0;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const bool is_early = i < wanted.size() / 2;
      const std::array<unsigned, kTears> masks{0,
                                               is_early ? 0xFFU : 0,
                                               is_early ? 0 : 0xFFU,
                                               static_cast<unsigned>(random_()),
                                               i == 5 ? 0xFEU : 0xFFU,
                                               0xFF,
                                               0xFF};
      const auto done = static_cast<std::byte>(is_torn ? masks.at(tear_) : 0xFF);
      cells.at(at + i) = (cells.at(at + i) & ~done) | (wanted[i] & done);
      if (done != std::byte{0})
        unreadable.at((at + i) / sizeof(Block)) = has_ecc && is_torn && tear_ != kTears - 1;
    }
  }

  int left_ = INT32_MAX;
  int tear_ = 0;
  std::minstd_rand random_;
};

// Returns the sample plan with a self-test, whose input selects row 0 of the table twice. Each
// `version` has metadata of a different length.
fb::PlanT tested_plan(int version) {
  fb::PlanT plan = sample_plan();
  plan.metadata[0]->value = std::string(version * 9, 'v');
  plan.self_test = std::make_unique<fb::SelfTestT>();
  plan.self_test->inputs.push_back(std::make_unique<fb::TestInputT>());
  const auto print = [](float factor) {
    const Bytes rows = to_bytes(std::array{factor, 2 * factor, factor, 2 * factor});
    return std::make_unique<fb::FingerprintT>(fb::FingerprintT{.hash = digest_bytes(rows, {})});
  };
  plan.self_test->steps.push_back(print(1));
  plan.self_test->steps.push_back(print(2));
  plan.self_test->outputs.push_back(print(2));
  return plan;
}
Bytes version(int number) { return serialize_plan(tested_plan(number)); }

SlotStore boot(Nor& nor) { return {nor, nor.slot(0), nor.slot(1)}; }

// Returns a copy of `plan`, and fails the test if the plan or its slot's record is unreadable. A
// real board reads both directly from flash, and would fault.
Bytes read_in_place(const Nor& nor, std::span<const std::byte> plan) {
  if (plan.empty()) return {};
  REQUIRE(!nor.is_unreadable(plan.data() - SlotStore::kPlanOffset));
  REQUIRE(std::ranges::none_of(plan, [&](const std::byte& at) { return nor.is_unreadable(&at); }));
  return to_bytes(plan);
}
Bytes booted_plan(Nor& nor) { return read_in_place(nor, boot(nor).current()); }
Bytes previous_plan(Nor& nor) { return read_in_place(nor, boot(nor).previous()); }

Code update(Nor& nor, const Bytes& plan, CommitHook* hook = nullptr,
            KernelTable table = kernels::all()) {
  SlotStore store = boot(nor);
  Status status = store.begin(plan.size());
  for (std::size_t at = 0; status && at < plan.size(); at += 45)
    status = store.write(std::span(plan).subspan(at, std::min<std::size_t>(45, plan.size() - at)));
  alignas(kAlignment) std::array<std::byte, kSampleArenaBytes> arena{};
  if (status) status = store.commit(table, {.arena = arena}, {.hook = hook});
  if (status) CHECK(to_bytes(store.current()) == plan);
  return status.code;
}

// Runs `change` repeatedly, and cuts the power at each flash operation in turn and with each kind
// of tear. The board must then boot `old_plan` or `new_plan`, and accept another update. Returns
// the number of flash operations that `change` makes.
template <typename Change>
int cut_everywhere(const Nor& start, const Bytes& old_plan, const Bytes& new_plan, Change change) {
  for (int operations = 0;; ++operations) {
    for (int tear = 0; tear < Nor::kTears; ++tear) {
      INFO("cut in operation ", operations, ", tear ", tear);
      Nor nor = start;
      nor.fail_after(operations, tear);
      const bool succeeded = change(nor) == Code::kOk;
      const Bytes booted = booted_plan(nor);
      REQUIRE((booted == new_plan || (booted == old_plan && !succeeded)));
      REQUIRE((previous_plan(nor) != booted || booted.empty()));
      if (!nor.has_failed()) {
        REQUIRE(succeeded);
        return operations;
      }
      nor.fail_after(INT32_MAX, 0);
      REQUIRE(update(nor, version(9)) == Code::kOk);
      REQUIRE(booted_plan(nor) == version(9));
    }
  }
}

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
