// `Bytes`, the owning array of bytes that host code uses, and a conversion to it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ingot {

// An owning array of bytes. On a 64-bit host its heap storage is aligned to 16 bytes, as
// `Plan::open` requires.
using Bytes = std::vector<std::byte>;

template <typename Values>
Bytes to_bytes(const Values& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

}  // namespace ingot
