#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ingot {

// Its storage is aligned for `Plan::open` on 64-bit hosts.
using Bytes = std::vector<std::byte>;

template <typename Values>
Bytes to_bytes(const Values& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

}  // namespace ingot
