// The bounds and alignment checks of the table-driven FlatBuffer verifier.
#include "format/structure.h"

namespace ingot::structure {
namespace {

using flatbuffers::ReadScalar;

constexpr std::uint32_t kOffsetBytes = 4;
// The size of one slot of a vtable. The first two slots hold the sizes of the vtable and of the
// table, and each later slot holds the offset of one field within the table.
constexpr std::uint32_t kSlotBytes = 2;

}  // namespace

bool Verifier::holds(std::uint32_t at, std::uint32_t bytes, std::uint32_t alignment) const {
  return at <= size_ && bytes <= size_ - at && (at & (alignment - 1)) == 0;
}

// Moves `at` from a stored offset to the object that the offset refers to. Every table, vector and
// string begins with a 32-bit word, so this returns false unless that word is inside the buffer.
bool Verifier::follow(std::uint32_t& at) {
  if (offsets_left_ == 0 || !holds(at, kOffsetBytes, kOffsetBytes)) return false;
  --offsets_left_;
  const auto distance = ReadScalar<std::uint32_t>(start_ + at);
  at += distance;
  return distance != 0 && distance < size_ && holds(at, kOffsetBytes, kOffsetBytes);
}

bool Verifier::is_vector(std::uint32_t at, Field field, std::uint32_t& count) const {
  count = ReadScalar<std::uint32_t>(start_ + at);
  return count == 0 || (count <= size_ / field.bytes &&
                        holds(at + kOffsetBytes, count * field.bytes, field.alignment));
}

bool Verifier::is_string(std::uint32_t at) const {
  const auto length = ReadScalar<std::uint32_t>(start_ + at);
  return length < size_ - at - kOffsetBytes && start_[at + kOffsetBytes + length] == 0;
}

bool Verifier::is_sound(std::uint32_t at, Field field) {
  if (field.kind == Kind::kValue) return holds(at, field.bytes, field.alignment);
  if (!follow(at)) return false;
  if (field.kind == Kind::kTable) return true;
  if (field.kind == Kind::kString) return is_string(at);
  std::uint32_t count = 0;
  if (!is_vector(at, field, count)) return false;
  for (; field.kind != Kind::kValues && count > 0; --count) {
    std::uint32_t element = at + count * kOffsetBytes;
    if (!follow(element) || (field.kind == Kind::kStrings && !is_string(element))) return false;
  }
  return true;
}

const void* Verifier::root() {
  std::uint32_t at = 0;
  return follow(at) ? start_ + at : nullptr;
}

const void* Verifier::table_at(std::uint32_t at) const {
  return holds(at, kOffsetBytes, kOffsetBytes) ? start_ + at : nullptr;
}

bool Verifier::has_fields(const void* table, std::span<const Field> fields) {
  const auto at = static_cast<std::uint32_t>(static_cast<const std::uint8_t*>(table) - start_);
  const std::uint32_t vtable = at - ReadScalar<std::uint32_t>(table);
  if (!holds(vtable, kSlotBytes, kSlotBytes)) return false;
  const std::uint32_t vtable_bytes = ReadScalar<std::uint16_t>(start_ + vtable);
  if (vtable_bytes % kSlotBytes != 0 || !holds(vtable, vtable_bytes, 1)) return false;
  std::uint32_t slot = 2 * kSlotBytes;
  for (const Field field : fields) {
    const std::uint32_t place =
        slot < vtable_bytes ? ReadScalar<std::uint16_t>(start_ + vtable + slot) : 0;
    if (place == 0 ? field.is_required : !is_sound(at + place, field)) return false;
    slot += kSlotBytes;
  }
  return true;
}

}  // namespace ingot::structure
