// Implements `SlotStore`: chooses the slot to boot from, and writes updates to the other slot.
#include <ingot/crc32.h>
#include <ingot/slot_store.h>

#include <algorithm>
#include <bit>

#include "format/header.h"
#include "format/trailer.h"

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
  // A copy of the plan's security counter, which still binds the store if the plan decays.
  std::uint32_t counter = 0;
  std::array<std::uint32_t, 2> reserved{};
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

// Returns the security counter in the trailer that ends `plan`, or zero if `plan` is only a plan.
std::uint32_t counter_of(std::span<const std::byte> plan) {
  std::uint32_t counter = 0;
  if (plan.size() == read_header(plan.data()).plan_bytes + kTrailerBytes)
    std::memcpy(&counter, &plan.last(kTrailerBytes)[offsetof(Trailer, counter)], sizeof counter);
  return counter;
}

bool is_readable(Flash& flash, std::span<const std::byte> bytes) {
  Flash::Block block;
  for (std::size_t at = 0; at < bytes.size(); at += block.size()) {
    if (!flash.try_read(&bytes[at], block)) return false;
  }
  return true;
}

}  // namespace

struct SlotStore::Contents {
  // A plan is unusable if it is unreadable, or if the store's key refuses it.
  enum Condition : std::uint8_t { kEmpty, kUnusable, kDamaged, kIntact };

  Condition condition = kEmpty;
  Code refusal = Code::kOk;
  std::uint32_t sequence = 0;
  std::span<const std::byte> plan;  // Empty if the plan is unusable.

  // The slot with the higher rank is booted: the better condition wins, and then the newer plan.
  auto rank() const { return std::pair(condition, sequence); }
};

SlotStore::Contents SlotStore::contents_of(std::span<const std::byte> slot) const {
  const std::optional<Record> record = record_of(flash_, slot);
  if (!record) return {};
  // A record does not count the trailer. So a signed plan that firmware with no key has stored,
  // trailer and all, boots once the firmware has the key.
  const std::size_t bytes = record->plan_bytes + (key() != nullptr ? kTrailerBytes : 0);
  const auto plan = slot.subspan(kPlanOffset, std::min(bytes, slot.size() - kPlanOffset));
  if (!is_readable(flash_, plan)) return {Contents::kUnusable, Code::kOk, record->sequence, {}};
  if (key() != nullptr) {
    const Result<SignedPlan> checked = check(plan);
    if (!checked) return {Contents::kUnusable, checked.error().code, record->sequence, {}};
    return {Contents::kIntact, Code::kOk, record->sequence, checked->bytes};
  }
  const bool is_intact = read_header(plan.data()).checksum == record->plan_checksum &&
                         plan_checksum(plan) == record->plan_checksum;
  return {is_intact ? Contents::kIntact : Contents::kDamaged, Code::kOk, record->sequence, plan};
}

SlotStore::SlotStore(Flash& flash, std::span<const std::byte> first,
                     std::span<const std::byte> second, const PublicKey* key)
    : PlanStore(key), flash_(flash), slots_{first, second} {
  for (const std::span<const std::byte> slot : slots_) {
    if (key == nullptr) break;
    if (const auto record = record_of(flash_, slot)) raise_least_counter(record->counter);
  }
  find_current();
}

// The newest record has the highest counter. Unless the other slot's plan meets that counter, the
// newest slot stays current even if it is unusable, so an update never erases the counter.
void SlotStore::find_current() {
  const std::array contents{contents_of(slots_[0]), contents_of(slots_[1])};
  current_ = contents[0].rank() > contents[1].rank() ? 0 : 1;
  const Contents& chosen = contents[current_];
  current_sequence_ = chosen.sequence;
  current_bytes_ = static_cast<std::uint32_t>(chosen.plan.size());
  set_refusal(chosen.refusal);
  if (key() != nullptr && !chosen.plan.empty()) raise_least_counter(counter_of(chosen.plan));
}

std::span<const std::byte> SlotStore::current() const {
  return slots_[current_].subspan(kPlanOffset, current_bytes_);
}

// If the idle slot holds a copy of the current plan, it does not count as a previous plan.
std::span<const std::byte> SlotStore::previous() const {
  const Contents contents = contents_of(idle());
  if (contents.condition != Contents::kIntact || std::ranges::equal(contents.plan, current()))
    return {};
  return contents.plan;
}

std::size_t SlotStore::capacity_bytes() const {
  return std::min(slots_[0].size(), slots_[1].size()) - kPlanOffset;
}

Flash::Block SlotStore::record_for(std::span<const std::byte> plan, std::uint32_t sequence) {
  const Header header = read_header(plan.data());
  Record record{.sequence = sequence,
                .plan_bytes = header.plan_bytes,
                .plan_checksum = header.checksum,
                .counter = counter_of(plan)};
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
  set_refusal(Code::kOk);
  raise_least_counter(counter_of(plan));
  return {};
}

Status SlotStore::restore_previous() {
  if (previous().empty()) {
    if (contents_of(idle()).refusal != Code::kOldCounter) return {.code = Code::kNoPreviousPlan};
    return {.code = Code::kOldCounter, .value = least_counter()};
  }
  const std::size_t newer = current_;
  flash_.erase(slots_[newer].data());
  find_current();
  return {.code = current_ != newer ? Code::kOk : Code::kStoreFault};
}

}  // namespace ingot
