// A fast copy from a span of bytes.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace ingot {

// Copies `from` to `to`; the two may overlap. Use this instead of `std::ranges::copy`, which in GCC
// 12 copies `std::byte` one byte at a time.
inline void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  if (!from.empty()) std::memmove(to, from.data(), from.size());
}

}  // namespace ingot
