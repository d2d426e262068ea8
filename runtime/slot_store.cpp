// Implements `SlotStore`: chooses the slot to boot from, and writes updates to the other slot.
#include <ingot/crc32.h>
#include <ingot/slot_store.h>

#include <algorithm>
#include <bit>

#include "format/header.h"

namespace ingot {
namespace {

// The record at the start of a slot that marks its plan as committed. Deployed devices hold these
// records in flash, so the layout must never change.
struct Record {
  static constexpr std::array<char, 4> kIdentifier{'I', 'N', 'G', 'S'};

  std::array<char, 4> identifier = kIdentifier;
  std::uint32_t sequence = 0;
  // `plan_bytes` and `plan_checksum` are copied from the plan's header.
  std::uint32_t plan_bytes = 0;
  std::uint32_t plan_checksum = 0;
  std::array<std::uint32_t, 3> reserved{};
  std::uint32_t checksum = 0;

  std::uint32_t own_checksum() const {
    return crc32(std::as_bytes(std::span(this, 1)).first(offsetof(Record, checksum)));
  }
};

// Returns the record at the start of `slot`, or nothing if the slot has no valid record.
std::optional<Record> record_of(Flash& flash, std::span<const std::byte> slot) {
  Flash::Block block;
  if (!flash.try_read(slot.data(), block)) return std::nullopt;
  const auto record = std::bit_cast<Record>(block);
  const bool is_sound = record.identifier == Record::kIdentifier &&
                        record.checksum == record.own_checksum() &&
                        record.plan_bytes >= sizeof(Header) &&
                        record.plan_bytes <= slot.size() - SlotStore::kPlanOffset;
  return is_sound ? std::optional(record) : std::nullopt;
}

bool is_readable(Flash& flash, std::span<const std::byte> bytes) {
  Flash::Block block;
  for (std::size_t at = 0; at < bytes.size(); at += block.size()) {
    if (!flash.try_read(&bytes[at], block)) return false;
  }
  return true;
}

enum class Condition : std::uint8_t { kEmpty, kUnreadable, kDamaged, kIntact };

struct Contents {
  Condition condition = Condition::kEmpty;
  std::uint32_t sequence = 0;
  std::span<const std::byte> plan;  // Empty unless the whole plan is readable.

  // The slot with the higher rank is booted: the better condition wins, and then the newer plan.
  auto rank() const { return std::pair(condition, sequence); }
};

Contents contents_of(Flash& flash, std::span<const std::byte> slot) {
  const std::optional<Record> record = record_of(flash, slot);
  if (!record) return {};
  const auto plan = slot.subspan(SlotStore::kPlanOffset, record->plan_bytes);
  if (!is_readable(flash, plan)) return {Condition::kUnreadable, record->sequence, {}};
  const bool is_intact = read_header(plan.data()).checksum == record->plan_checksum &&
                         plan_checksum(plan) == record->plan_checksum;
  return {is_intact ? Condition::kIntact : Condition::kDamaged, record->sequence, plan};
}

}  // namespace

SlotStore::SlotStore(Flash& flash, std::span<const std::byte> first,
                     std::span<const std::byte> second)
    : flash_(flash), slots_{first, second} {
  find_current();
}

void SlotStore::find_current() {
  const std::array contents{contents_of(flash_, slots_[0]), contents_of(flash_, slots_[1])};
  current_ = contents[0].rank() > contents[1].rank() ? 0 : 1;
  current_sequence_ = contents[current_].sequence;
  current_bytes_ = static_cast<std::uint32_t>(contents[current_].plan.size());
}

std::span<const std::byte> SlotStore::current() const {
  return slots_[current_].subspan(kPlanOffset, current_bytes_);
}

// If the idle slot holds a copy of the current plan, it does not count as a previous plan.
std::span<const std::byte> SlotStore::previous() const {
  const Contents contents = contents_of(flash_, idle());
  if (contents.condition != Condition::kIntact || std::ranges::equal(contents.plan, current()))
    return {};
  return contents.plan;
}

std::size_t SlotStore::capacity_bytes() const {
  return std::min(slots_[0].size(), slots_[1].size()) - kPlanOffset;
}

Flash::Block SlotStore::record_for(std::span<const std::byte> plan, std::uint32_t sequence) {
  const Header header = read_header(plan.data());
  Record record{
      .sequence = sequence, .plan_bytes = header.plan_bytes, .plan_checksum = header.checksum};
  record.checksum = record.own_checksum();
  return std::bit_cast<Flash::Block>(record);
}

// Erases the idle slot up to and including the sector that contains `offset`. Sectors are erased
// only when the incoming plan reaches them, so that no single call takes long.
bool SlotStore::erase_through(std::size_t offset) {
  while (erased_bytes_ <= offset) {
    const std::size_t size = flash_.erase(&idle()[erased_bytes_]);
    if (size == 0) return false;
    erased_bytes_ += size;
  }
  return true;
}

bool SlotStore::program(std::size_t offset, const Flash::Block& block) {
  if (!erase_through(offset)) return false;
  flash_.program(&idle()[offset], block);
  Flash::Block stored;
  return flash_.try_read(&idle()[offset], stored) && stored == block;
}

bool SlotStore::prepare(std::size_t /*plan_bytes*/) {
  erased_bytes_ = 0;
  return erase_through(0) && !record_of(flash_, idle());
}

bool SlotStore::append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) {
  for (const std::byte& byte : bytes) {
    const std::size_t in_block = offset++ % pending_.size();
    pending_[in_block] = byte;
    const bool ends_block = in_block + 1 == pending_.size() || (is_last && &byte == &bytes.back());
    if (ends_block && !program(kPlanOffset + offset - 1 - in_block, pending_)) return false;
  }
  return true;
}

Status SlotStore::make_current(std::span<const std::byte> plan) {
  if (!program(0, record_for(plan, current_sequence_ + 1))) return {.code = Code::kStoreFault};
  current_ = 1 - current_;
  ++current_sequence_;
  current_bytes_ = static_cast<std::uint32_t>(plan.size());
  return {};
}

Status SlotStore::restore_previous() {
  if (previous().empty()) return {.code = Code::kNoPreviousPlan};
  const std::size_t newer = current_;
  flash_.erase(slots_[newer].data());
  find_current();
  return {.code = current_ != newer ? Code::kOk : Code::kStoreFault};
}

}  // namespace ingot
