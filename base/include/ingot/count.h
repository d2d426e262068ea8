// Sizes that saturate instead of overflowing.
#pragma once

#include <cstdint>

namespace ingot {

// An unsigned number whose sums and products saturate at UINT64_MAX instead of overflowing. It
// makes arithmetic safe on sizes from a plan that have not been checked yet.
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
