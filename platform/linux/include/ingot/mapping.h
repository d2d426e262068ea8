// `Mapping`, an owning wrapper around `mmap`.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace ingot {

// A memory mapping, which Linux programs use where a microcontroller would use flash or static RAM.
// If creating the mapping fails, `bytes()` is empty and `errno` gives the cause.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping();

  // Maps `bytes` bytes of writable, zero-filled memory.
  static Mapping of_zeros(std::size_t bytes);
  // Maps the whole file at `path`, read-only.
  static Mapping of_file(const char* path);

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  Mapping(std::size_t bytes, int protection, int flags, int file);

  std::span<std::byte> bytes_;
};

}  // namespace ingot
