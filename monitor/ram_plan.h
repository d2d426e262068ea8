// A plan that is received into RAM, so that trying it erases nothing in the store.
#pragma once

#include "monitor/checks.h"

namespace ingot::monitor {

// It holds the board's one block of RAM, and lends out what follows the plan.
class RamPlan final : public platform::Memory {
 public:
  // What a plan of this size takes from `Greeting::max_ram_bytes`.
  static constexpr std::uint64_t taken_bytes(std::uint32_t plan_bytes) {
    constexpr std::uint64_t kLine = GuardedMemory::kGuardBytes;
    return (plan_bytes + kLine - 1) / kLine * kLine;
  }

  // `region_bytes` is the plan's `GuardedMemory::needed_bytes`.
  Status begin(platform::Memory& memory, std::uint32_t plan_bytes, std::uint32_t region_bytes);
  bool is_begun() const { return !plan_.empty(); }
  Status write(std::span<const std::byte> bytes);
  std::size_t written_bytes() const { return written_bytes_; }
  // Empty until all of it is written.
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
