// A simulated board with a microcontroller's flash and RAM, and a tiny plan that runs on it.
#pragma once

#include <ingot/slot_store.h>

#include <algorithm>

#include "format/plan_generated.h"
#include "format/write.h"
#include "host/bytes.h"
#include "kernels/gather/gather_generated.h"
#include "monitor/protocol.h"
#include "platform/board.h"
#include "runtime/fingerprint.h"
#include "tests/monitor/line.h"

namespace ingot::monitor {

inline constexpr std::array<std::int32_t, 4> kTable{10, 20, 30, 40};

template <typename T>
T& add(std::vector<std::unique_ptr<T>>& list) {
  return *list.emplace_back(std::make_unique<T>());
}

// Returns a plan that computes output = kTable[input] in an arena of 32 bytes. Its self-test looks
// up element 0.
inline fb::PlanT lookup_plan() {
  fb::GatherT gather;
  gather.extents = {kTable.size()};
  const Bytes params = serialize_params(gather);
  const fb::Operand index(0, 4, fb::Region::Arena);
  const fb::Operand element(16, 4, fb::Region::Arena);

  fb::PlanT plan;
  plan.target = "cortex-m0";
  plan.arena_bytes = 32;
  for (const std::byte byte : to_bytes(kTable) + params)
    plan.constants.push_back(static_cast<std::uint8_t>(byte));
  for (auto [ports, data] : {std::pair(&plan.inputs, index), std::pair(&plan.outputs, element)}) {
    fb::PortT& port = add(*ports);
    port.name = "port";
    port.type = static_cast<std::uint8_t>(Type::kInt32);
    port.shape = {1};
    port.data = data;
  }
  plan.kernels = {"gather_i32"};
  fb::StepT& step = add(plan.steps);
  // 0xC0 is the start-of-frame byte. Printing this name must not start a frame.
  step.name = "look\xC0up";
  step.params = {sizeof kTable, static_cast<std::uint32_t>(params.size()), fb::Region::Constants};
  step.inputs = {{0, sizeof kTable, fb::Region::Constants}, index};
  step.output = element;
  plan.self_test = std::make_unique<fb::SelfTestT>();
  add(plan.self_test->inputs);
  add(plan.self_test->steps).hash = add(plan.self_test->outputs).hash =
      digest_bytes(bytes_of(kTable[0]), {});
  return plan;
}

struct SmallBoard final : platform::Clock, Flash, platform::Memory, platform::Stack {
  static constexpr std::size_t kSlotBytes = 1024;

  std::uint64_t now() override { return ticks += 7; }
  std::uint32_t ticks_per_second() const override { return 16'000'000; }

  std::size_t erase(const std::byte* address) override {
    std::fill_n(&rom.at(address - rom.data()), kSlotBytes, std::byte{0xFF});
    return kSlotBytes;
  }
  void program(const std::byte* address, const Block& block) override {
    std::ranges::copy(block, &rom.at(address - rom.data()));
  }

  std::size_t capacity_bytes() const override { return ram_bytes; }
  std::span<std::byte> claim(std::size_t bytes) override {
    return {ram.data(), std::min(bytes, ram_bytes)};
  }

  std::size_t size_bytes() const override { return 500; }
  std::size_t mark() override { return 100; }
  std::size_t high_water_bytes() const override { return stack_bytes; }

  // Writes `plan` and its record directly into flash slot `slot`. A plan in slot 1 counts as newer
  // than a plan in slot 0.
  void flash(const Bytes& plan, std::uint32_t slot = 0) {
    std::ranges::copy(SlotStore::record_for(plan, slot + 1), &rom.at(slot * kSlotBytes));
    std::ranges::copy(plan, &rom.at(slot * kSlotBytes + SlotStore::kPlanOffset));
  }

  alignas(kAlignment) std::array<std::byte, 2 * kSlotBytes> rom{};
  alignas(kAlignment) std::array<std::byte, 1024> ram{};
  // The RAM that the monitor may use. Tests raise it to `ram.size()` to make room for a plan in
  // RAM.
  std::size_t ram_bytes = 256;
  std::uint64_t ticks = 0;
  std::size_t stack_bytes = 300;
};

}  // namespace ingot::monitor
