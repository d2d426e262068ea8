// Includes the generated accessors of format/plan.fbs, and adds helpers for reading a plan.
#pragma once

#include <span>
#include <string_view>
#include "base/expect.h"
#include "format/plan_generated.h"

namespace ingot {

inline std::string_view view_of(const flatbuffers::String* text) {
  return text != nullptr ? std::string_view(text->c_str(), text->size()) : std::string_view();
}

template <typename T>
auto& at(const flatbuffers::Vector<T>* vector, std::size_t index) {
  expect(vector != nullptr && index < vector->size());
  return *vector->Get(static_cast<flatbuffers::uoffset_t>(index));
}

inline bool overlap(const fb::Operand& a, const fb::Operand& b) {
  return a.region() == b.region() && a.offset() < b.offset() + b.bytes() &&
         b.offset() < a.offset() + a.bytes();
}

inline const std::byte* constants_of(const fb::Plan& root) {
  return reinterpret_cast<const std::byte*>(root.constants()->data());
}

// Returns the bytes of `operand`, which must be in the plan's constants.
inline std::span<const std::byte> constant_bytes(const fb::Plan& root, const fb::Operand& operand) {
  return {constants_of(root) + operand.offset(), operand.bytes()};
}

}  // namespace ingot
