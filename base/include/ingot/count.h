// Sizes that saturate instead of overflowing.
#pragma once

#include <cstdint>

namespace ingot {

// A number that saturates where it would overflow, for arithmetic on a plan's unchecked values.
class Count {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Count(std::uint64_t value = 0) : value_(value) {}
  constexpr std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_;
};
Count operator+(Count a, Count b);
Count operator*(Count a, Count b);

}  // namespace ingot
