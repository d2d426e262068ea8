#include <ingot/crc32.h>
#include <ingot/slot_store.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/header.h"

namespace ingot {
namespace {

// The layout never changes.
struct Record {
  static constexpr std::array<char, 4> kIdentifier{'I', 'N', 'G', 'S'};

  std::array<char, 4> identifier = kIdentifier;
  std::uint32_t sequence = 0;
  // As in the plan's header.
  std::uint32_t plan_bytes = 0;
  std::uint32_t plan_checksum = 0;
  std::array<std::uint32_t, 3> reserved{};
  std::uint32_t checksum = 0;

  std::uint32_t own_checksum() const {
    return crc32(std::as_bytes(std::span(this, 1)).first(offsetof(Record, checksum)));
  }
};

// Empty unless the slot was committed.
std::optional<Record> record_of(std::span<const std::byte> slot) {
  Record record;
  std::memcpy(&record, slot.data(), sizeof record);
  const bool is_sound = record.identifier == Record::kIdentifier &&
                        record.checksum == record.own_checksum() &&
                        record.plan_bytes >= sizeof(Header) &&
                        record.plan_bytes <= slot.size() - SlotStore::kPlanOffset;
  return is_sound ? std::optional(record) : std::nullopt;
}

enum class Condition : std::uint8_t { kEmpty, kDamaged, kIntact };

// The greater is the one to boot.
std::pair<Condition, std::uint32_t> rank_of(std::span<const std::byte> slot) {
  const std::optional<Record> record = record_of(slot);
  if (!record) return {Condition::kEmpty, 0};
  const auto plan = slot.subspan(SlotStore::kPlanOffset, record->plan_bytes);
  const bool is_intact = read_header(plan.data()).checksum == record->plan_checksum &&
                         plan_checksum(plan) == record->plan_checksum;
  return {is_intact ? Condition::kIntact : Condition::kDamaged, record->sequence};
}

}  // namespace

SlotStore::SlotStore(Flash& flash, std::span<const std::byte> first,
                     std::span<const std::byte> second)
    : flash_(flash), slots_{first, second} {
  find_current();
}

void SlotStore::find_current() { current_ = rank_of(slots_[0]) > rank_of(slots_[1]) ? 0 : 1; }

std::span<const std::byte> SlotStore::current() const {
  const std::optional<Record> record = record_of(slots_[current_]);
  return record ? slots_[current_].subspan(kPlanOffset, record->plan_bytes)
                : std::span<const std::byte>();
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

// Sectors are erased as the plan reaches them, so that no one call takes long.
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
  return std::memcmp(&idle()[offset], block.data(), block.size()) == 0;
}

bool SlotStore::prepare(std::size_t /*plan_bytes*/) {
  erased_bytes_ = 0;
  return erase_through(0) && !record_of(idle());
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
  const std::uint32_t sequence = record_of(slots_[current_]).value_or(Record()).sequence + 1;
  if (!program(0, record_for(plan, sequence))) return {.code = Code::kStoreFault};
  current_ = 1 - current_;
  return {};
}

Status SlotStore::restore_previous() {
  if (rank_of(idle()).first != Condition::kIntact) return {.code = Code::kNoPreviousPlan};
  const std::size_t newer = current_;
  flash_.erase(slots_[newer].data());
  find_current();
  return {.code = current_ != newer ? Code::kOk : Code::kStoreFault};
}

}  // namespace ingot
