// Checks that a FlatBuffer is well formed, so that its accessors never read outside it.
//
// FlatBuffers' own verifier generates code for every field, which would be a sixth of a small
// firmware. This verifier instead reads a four-byte description of each field, which is derived at
// compile time from the return type of the field's accessor.
#pragma once
// NOLINTBEGIN(bugprone-dynamic-static-initializers): the check misfires on constants in templates.
#include <flatbuffers/flatbuffers.h>

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

namespace ingot::structure {

enum class Kind : std::uint8_t { kValue, kString, kTable, kValues, kStrings, kTables };

struct Field {
  Kind kind;
  bool is_required;
  // The size and alignment of the field's scalar or struct, or of one element if it is a vector.
  std::uint8_t bytes = sizeof(flatbuffers::uoffset_t);
  std::uint8_t alignment = sizeof(flatbuffers::uoffset_t);
};

class Verifier {
 public:
  // `bytes` must be aligned for the widest scalar type, and its size must be less than 2^31.
  explicit Verifier(std::span<const std::byte> bytes)
      : start_(reinterpret_cast<const std::uint8_t*>(bytes.data())),
        size_(static_cast<std::uint32_t>(bytes.size())),
        offsets_left_(size_) {}

  // Returns the root table, or null if the root offset is out of bounds or misaligned.
  const void* root();
  // The same for the table that starts at byte `at`.
  const void* table_at(std::uint32_t at) const;
  // Returns whether `table` is well formed, along with the strings and vectors that it refers to.
  // For a child table only the offset is checked; the caller must check the child's own fields.
  bool has_fields(const void* table, std::span<const Field> fields);

 private:
  bool holds(std::uint32_t at, std::uint32_t bytes, std::uint32_t alignment) const;
  bool follow(std::uint32_t& at);
  bool is_vector(std::uint32_t at, Field field, std::uint32_t& count) const;
  bool is_string(std::uint32_t at) const;
  bool is_sound(std::uint32_t at, Field field);

  const std::uint8_t* start_;
  std::uint32_t size_;
  // The number of offsets that may still be followed. Many offsets can lead to the same object, so
  // this limit is what keeps the verifier's work proportional to the size of the buffer.
  std::uint32_t offsets_left_;
};

// Lists the fields of `Table`. cmake/list_fields.cmake generates a specialisation for each table.
template <typename Table>
struct FieldsOf;

template <typename T>
concept IsTable = std::is_base_of_v<flatbuffers::Table, T>;

template <typename T>
constexpr Field sized(Kind kind, bool is_required) {
  static_assert(sizeof(T) <= UINT8_MAX);
  return {kind, is_required, sizeof(T), alignof(T)};
}

template <typename T>
constexpr Field describe(const T* /*value*/, bool is_required) {
  return IsTable<T> ? Field{Kind::kTable, is_required} : sized<T>(Kind::kValue, is_required);
}
constexpr Field describe(const flatbuffers::String* /*text*/, bool is_required) {
  return {Kind::kString, is_required};
}
template <typename T>
constexpr Field describe(const flatbuffers::Vector<T>* /*values*/, bool is_required) {
  return sized<std::remove_pointer_t<T>>(Kind::kValues, is_required);
}
template <typename T>
constexpr Field describe(const flatbuffers::Vector<flatbuffers::Offset<T>>* /*objects*/,
                         bool is_required) {
  return {IsTable<T> ? Kind::kTables : Kind::kStrings, is_required};
}

template <typename Table, typename Value>
constexpr Field describe(Value (Table::* /*accessor*/)() const, bool is_required) {
  return describe(static_cast<const std::remove_pointer_t<Value>*>(nullptr), is_required);
}

template <auto kAccessor, bool kIsRequired>
struct Member {
  static constexpr Field kField = describe(kAccessor, kIsRequired);

  // Verifies the child table, or the vector of child tables, that this field of `parent` refers to.
  template <typename Table>
  static bool descend(Verifier& verifier, const Table* parent) {
    if constexpr (kField.kind == Kind::kTable) {
      const auto* child = (parent->*kAccessor)();
      return child == nullptr || verify(verifier, child);
    } else if constexpr (kField.kind == Kind::kTables) {
      const auto* children = (parent->*kAccessor)();
      for (auto left = children != nullptr ? children->size() : 0; left > 0; --left) {
        if (!verify(verifier, children->Get(left - 1))) return false;
      }
    }
    return true;
  }

 private:
  template <typename Table>
  static bool verify(Verifier& verifier, const Table* table) {
    return FieldsOf<Table>::verify(verifier, table);
  }
};
template <auto kAccessor>
using Required = Member<kAccessor, true>;
template <auto kAccessor>
using Optional = Member<kAccessor, false>;

template <typename... Members>
struct Fields {
  static constexpr std::array<Field, sizeof...(Members)> kFields{Members::kField...};

  template <typename Table>
  static bool verify(Verifier& verifier, const Table* table) {
    return verifier.has_fields(table, kFields) && (Members::descend(verifier, table) && ...);
  }
};

}  // namespace ingot::structure

namespace ingot {

// Returns the root table of the FlatBuffer in `bytes`, or null if it is not a well-formed `Table`.
template <typename Table>
const Table* verified(std::span<const std::byte> bytes) {
  structure::Verifier verifier(bytes);
  const auto* root = static_cast<const Table*>(verifier.root());
  return root != nullptr && structure::FieldsOf<Table>::verify(verifier, root) ? root : nullptr;
}

// Returns a field that was verified to be present. Its accessor then needs no test for that.
template <typename Field>
[[gnu::always_inline]] inline const Field& required(const Field* field) {
  if (field == nullptr) __builtin_unreachable();
  return *field;
}

}  // namespace ingot
// NOLINTEND(bugprone-dynamic-static-initializers)
