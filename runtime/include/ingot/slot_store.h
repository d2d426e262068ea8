// Two slots for plans in memory-mapped flash. docs/plan-format.md specifies their bytes.
//
// An update goes to the idle slot. Its last write is a record at that slot's start, whose sequence
// number makes it the newer; a torn record fails its checksum or cannot be read. So power may be
// lost at any moment.
#pragma once

#include <ingot/plan_store.h>

#include <array>
#include <cstring>

namespace ingot {

class Flash {
 public:
  // Flash is programmed in aligned blocks, each only once after an erase, as chips with ECC demand.
  using Block = std::array<std::byte, 32>;

  // Erases the sector that starts at `address`, and returns its size, or zero on a fault.
  virtual std::size_t erase(const std::byte* address) = 0;
  // The store reads the block back, so this need not.
  virtual void program(const std::byte* address, const Block& block) = 0;
  // Copies the aligned block at `address`, or returns false if it is unreadable. On flash with ECC,
  // a plain read of a word faults if the power failed while it was being erased or programmed. The
  // store reads nothing in place that has not first come through here.
  virtual bool try_read(const std::byte* address, Block& block) {
    std::memcpy(block.data(), address, block.size());
    return true;
  }

 protected:
  ~Flash() = default;
};

class SlotStore final : public PlanStore {
 public:
  // Where a plan starts in its slot.
  static constexpr std::size_t kPlanOffset = 64;

  // Each slot is a whole number of sectors. This reads both, and writes nothing.
  SlotStore(Flash& flash, std::span<const std::byte> first, std::span<const std::byte> second);

  // The newer of the plans that are intact. If neither is, the newer of the damaged ones that can
  // be read, so that `Plan::open` can say what is wrong.
  std::span<const std::byte> current() const override;
  std::size_t capacity_bytes() const override;
  std::span<const std::byte> previous() const override;
  bool update_erases_previous() const override { return !previous().empty(); }

  // What starts the slot of a committed plan. `ingot flash --output` puts one in its image.
  static Flash::Block record_for(std::span<const std::byte> plan, std::uint32_t sequence);

 private:
  bool prepare(std::size_t plan_bytes) override;
  bool append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) override;
  const std::byte* incoming_data() const override { return idle().data() + kPlanOffset; }
  Status make_current(std::span<const std::byte> plan) override;
  Status restore_previous() override;

  void find_current();
  std::span<const std::byte> idle() const { return slots_[1 - current_]; }
  bool erase_through(std::size_t offset);
  bool program(std::size_t offset, const Flash::Block& block);

  Flash& flash_;
  std::array<std::span<const std::byte>, 2> slots_;
  std::size_t current_ = 0;
  std::uint32_t current_sequence_ = 0;
  std::uint32_t current_bytes_ = 0;  // Zero if no plan can be read.
  std::size_t erased_bytes_ = 0;     // Of the idle slot.
  Flash::Block pending_{};
};

}  // namespace ingot
