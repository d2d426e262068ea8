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

// These take plain integers, which a 32-bit core passes and returns in registers.
std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b);
std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b);

[[gnu::always_inline]] inline Count operator+(Count a, Count b) {
  return saturating_sum(a.value(), b.value());
}
[[gnu::always_inline]] inline Count operator*(Count a, Count b) {
  return saturating_product(a.value(), b.value());
}

}  // namespace ingot
