// Buffers next to a guard page, so that a kernel faults if it accesses memory beyond an operand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot::testing {

enum class Guard : std::uint8_t { kAfter, kBefore };

// A buffer filled with junk, with a guard page directly after or before it, as `guard` chooses. Any
// access to that page faults: it is mapped with no permissions on Linux, and forbidden by the
// memory protection of a microcontroller.
class Guarded {
 public:
  Guarded(std::size_t size, Guard guard);
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded();

  std::span<std::byte> bytes() const { return bytes_; }
  // Makes any write to the buffer fault. On a microcontroller this does nothing.
  void make_read_only() const;

 private:
  std::size_t page_;
  std::size_t usable_;
  std::byte* mapping_;
  std::span<std::byte> bytes_;
};

}  // namespace ingot::testing
