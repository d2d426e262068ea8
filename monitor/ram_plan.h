// `RamPlan` receives a plan into RAM, so that a host can try the plan without erasing anything in
// the plan store.
#pragma once

#include "monitor/checks.h"

namespace ingot::monitor {

// Claims the board's single block of RAM, and stores a plan at its start. As a `platform::Memory`,
// it then provides the rest of the block for that plan's arena and state.
class RamPlan final : public platform::Memory {
 public:
  // Returns how much of `Greeting::max_ram_bytes` a plan of `plan_bytes` bytes occupies: its size,
  // rounded up to a cache line.
  static constexpr std::uint64_t taken_bytes(std::uint32_t plan_bytes) {
    constexpr std::uint64_t kLine = GuardedMemory::kGuardBytes;
    return (plan_bytes + kLine - 1) / kLine * kLine;
  }

  // Claims RAM for a plan of `plan_bytes` bytes and for its memory regions. `region_bytes` must be
  // the plan's `GuardedMemory::needed_bytes`.
  Status begin(platform::Memory& memory, std::uint32_t plan_bytes, std::uint32_t region_bytes);
  bool is_begun() const { return !plan_.empty(); }
  Status write(std::span<const std::byte> bytes);
  std::size_t written_bytes() const { return written_bytes_; }
  // Returns the plan's bytes, or an empty span until all of them have been written.
  std::span<const std::byte> bytes() const;
  bool holds(const Plan& plan) const { return plan.bytes().data() == plan_.data(); }

  std::size_t capacity_bytes() const override { return rest_.size(); }
  std::span<std::byte> claim(std::size_t bytes) override;

 private:
  std::span<std::byte> plan_;
  std::span<std::byte> rest_;
  std::size_t written_bytes_ = 0;
};

}  // namespace ingot::monitor
