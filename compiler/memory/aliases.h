// Tracks buffers that have no memory of their own, because they are stored inside another buffer.
#pragma once

#include <vector>

#include "compiler/program/program.h"

namespace ingot {

// Records which buffers are stored inside other buffers, and at which offsets. The outer buffer is
// called the host, and it may have a host of its own.
class Aliases {
 public:
  explicit Aliases(std::size_t buffers) : hosts_(buffers) {}

  // Stores `buffer` inside `at.buffer`, from `at.offset` on. `buffer` must not have a host yet.
  void put(std::size_t buffer, const Access& at) { hosts_[buffer] = at; }

  // Returns `access` translated to the outermost buffer that contains its bytes.
  Access resolve(Access access) const {
    while (const std::optional<Access>& host = hosts_[access.buffer]) {
      access.buffer = host->buffer;
      access.offset += host->offset;
    }
    return access;
  }

  bool operator==(const Aliases&) const = default;

 private:
  std::vector<std::optional<Access>> hosts_;
};

}  // namespace ingot
