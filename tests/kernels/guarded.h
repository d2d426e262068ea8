#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ingot::testing {

enum class Guard : std::uint8_t { kAfter, kBefore };

// Junk bytes that touch a page which faults: an unmapped one, or on a Cortex-M one that the MPU
// forbids.
class Guarded {
 public:
  Guarded(std::size_t size, Guard guard);
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded();

  std::span<std::byte> bytes() const { return bytes_; }
  // Where the machine can.
  void make_read_only() const;

 private:
  std::size_t page_;
  std::size_t usable_;
  std::byte* mapping_;
  std::span<std::byte> bytes_;
};

}  // namespace ingot::testing
