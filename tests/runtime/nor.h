// A simulated NOR flash that can lose power during any operation, and plans to update it with.
#pragma once

#include <ingot/slot_store.h>

#include <algorithm>
#include <random>

#include "runtime/fingerprint.h"
#include "tests/runtime/sample.h"

namespace ingot::testing {

// A simulated NOR flash, in which erasing sets bits and programming clears them. The operation
// during which the power fails is torn (left partly done), and later operations have no effect.
// With `has_ecc`, the blocks that a torn operation touched are unreadable until they are erased.
class Nor final : public ingot::Flash {
 public:
  static constexpr std::size_t kSectorBytes = 256;
  static constexpr std::size_t kSlotBytes = 5 * kSectorBytes;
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
  const PublicKey* key = nullptr;  // The key of the firmware that boots from this flash.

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
inline fb::PlanT tested_plan(int version) {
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
inline Bytes version(int number) { return serialize_plan(tested_plan(number)); }

inline SlotStore boot(Nor& nor) { return {nor, nor.slot(0), nor.slot(1), nor.key}; }

// Returns a copy of `plan`, and fails the test if the plan or its slot's record is unreadable. A
// real board reads both directly from flash, and would fault.
inline Bytes read_in_place(const Nor& nor, std::span<const std::byte> plan) {
  if (plan.empty()) return {};
  REQUIRE(!nor.is_unreadable(plan.data() - SlotStore::kPlanOffset));
  REQUIRE(std::ranges::none_of(plan, [&](const std::byte& at) { return nor.is_unreadable(&at); }));
  return to_bytes(plan);
}
inline Bytes booted_plan(Nor& nor) { return read_in_place(nor, boot(nor).current()); }
inline Bytes previous_plan(Nor& nor) { return read_in_place(nor, boot(nor).previous()); }

inline Code update(Nor& nor, const Bytes& plan, CommitHook* hook = nullptr,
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
// of tear. The board must then boot `old_plan` or `new_plan`, and accept `later_plan`. Returns
// the number of flash operations that `change` makes.
template <typename Change>
int cut_everywhere(const Nor& start, const Bytes& old_plan, const Bytes& new_plan, Change change,
                   const Bytes& later_plan = version(9)) {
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
      REQUIRE(update(nor, later_plan) == Code::kOk);
      REQUIRE(booted_plan(nor) == later_plan);
    }
  }
}

}  // namespace ingot::testing
