// Checks of the alignment and overlap of byte ranges.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot {

inline std::uintptr_t address_of(std::span<const std::byte> bytes) {
  return reinterpret_cast<std::uintptr_t>(bytes.data());
}

inline bool is_aligned(std::span<const std::byte> bytes, std::size_t alignment) {
  return bytes.empty() || (address_of(bytes) & (alignment - 1)) == 0;
}

inline bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  return !a.empty() && !b.empty() && address_of(a) < address_of(b) + b.size() &&
         address_of(b) < address_of(a) + a.size();
}

}  // namespace ingot
