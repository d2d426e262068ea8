#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace ingot {

// GCC 12's `std::ranges::copy` takes these a byte at a time.
inline void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  if (!from.empty()) std::memmove(to, from.data(), from.size());
}

}  // namespace ingot
