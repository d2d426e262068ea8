// `SlotStore`, a plan store with two slots (A/B) in memory-mapped flash. docs/plan-format.md
// specifies the layout of a slot.
//
// An update is written to the idle slot, which is the one that does not hold the current plan. The
// final write puts a record at the start of that slot, with a higher sequence number that makes the
// slot current. A partly written record fails its checksum or is unreadable, and is ignored. Power
// may therefore be lost at any moment.
#pragma once

#include <ingot/plan_store.h>

#include <array>
#include <cstring>

namespace ingot {

// The flash driver that the application gives to a `SlotStore`.
class Flash {
 public:
  // The unit of programming. The store writes only aligned blocks, and writes each block at most
  // once after an erase, as flash with ECC requires.
  using Block = std::array<std::byte, 32>;

  // Erases the sector that starts at `address`. Returns the sector's size in bytes, or zero on
  // failure.
  virtual std::size_t erase(const std::byte* address) = 0;
  // Writes `block` at `address`. An implementation need not verify the write, because the store
  // reads the block back.
  virtual void program(const std::byte* address, const Block& block) = 0;
  // Copies the aligned block at `address` to `block`, or returns false if it is unreadable. On
  // flash with ECC, an ordinary load faults if power was lost while the word was being erased or
  // programmed. The store therefore reads flash directly only after this function has succeeded on
  // the same bytes.
  virtual bool try_read(const std::byte* address, Block& block) {
    std::memcpy(block.data(), address, block.size());
    return true;
  }

 protected:
  ~Flash() = default;
};

class SlotStore final : public PlanStore {
 public:
  // The offset in bytes from the start of a slot to the plan that it holds.
  static constexpr std::size_t kPlanOffset = 64;

  // `first` and `second` are the two slots, and each must be a whole number of sectors. The
  // constructor reads both slots to find the current plan, and writes nothing. With a `key`, which
  // must outlive the store, it verifies their signatures.
  SlotStore(Flash& flash, std::span<const std::byte> first, std::span<const std::byte> second,
            const PublicKey* key = nullptr);

  // Returns the newest intact plan. If neither slot has an intact plan, returns the newest damaged
  // plan that is readable, so that `Plan::open` can report what is wrong with it. A store with a
  // key never returns a damaged plan, and gives the cause as its `refusal()`.
  std::span<const std::byte> current() const override;
  std::size_t capacity_bytes() const override;
  std::span<const std::byte> previous() const override;
  bool update_erases_previous() const override { return !previous().empty(); }

  // Returns the record that, when written at the start of a slot, marks `plan` as committed. It
  // has the security counter of the trailer, if `plan` includes one. `ingot flash --output` uses
  // this to build a firmware image.
  static Flash::Block record_for(std::span<const std::byte> plan, std::uint32_t sequence);

 private:
  bool prepare(std::size_t plan_bytes) override;
  bool append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) override;
  const std::byte* incoming_data() const override { return idle().data() + kPlanOffset; }
  Status make_current(std::span<const std::byte> plan) override;
  Status restore_previous() override;

  struct Contents;
  Contents contents_of(std::span<const std::byte> slot) const;
  void find_current();
  std::span<const std::byte> idle() const { return slots_[1 - current_]; }
  bool erase_through(std::size_t offset);
  bool program(std::size_t offset, const Flash::Block& block);

  Flash& flash_;
  std::array<std::span<const std::byte>, 2> slots_;
  std::size_t current_ = 0;
  std::uint32_t current_sequence_ = 0;
  std::uint32_t current_bytes_ = 0;  // The current plan's size, or zero if no plan is readable.
  std::size_t erased_bytes_ = 0;     // How much of the idle slot this update has erased.
  Flash::Block pending_{};
};

}  // namespace ingot
