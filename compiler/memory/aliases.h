#pragma once

#include <vector>

#include "compiler/program/program.h"

namespace ingot {

// Which buffers lie inside others.
class Aliases {
 public:
  explicit Aliases(std::size_t buffers) : hosts_(buffers) {}

  // Requires a buffer that lies in no other yet.
  void put(std::size_t buffer, const Access& at) { hosts_[buffer] = at; }

  // The same bytes, in the outermost buffer that holds them.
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
