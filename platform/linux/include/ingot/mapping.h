#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace ingot {

// Pages from the kernel, which stand in for a board's flash and RAM. A mapping that could not be
// made is empty, and `errno` says why.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping();

  // Writable.
  static Mapping of_zeros(std::size_t bytes);
  // Read-only.
  static Mapping of_file(const char* path);

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  Mapping(std::size_t bytes, int protection, int flags, int file);

  std::span<std::byte> bytes_;
};

}  // namespace ingot
