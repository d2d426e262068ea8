// A few sums that stand for many floats when asking how far they are from others (a count sketch).
// With it, two runs can be compared without both arenas in memory.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/fingerprint.h"

namespace ingot {

class Sketch {
 public:
  Sketch() = default;
  // Of the float32 values among the bytes.
  Sketch(std::span<const std::byte> bytes, Runs runs);

  std::size_t count() const { return count_; }
  // Of the finite magnitudes.
  float largest() const { return largest_; }
  // Whether NaNs and infinities are in the same places.
  bool has_same_nonfinite(const Sketch& other) const { return nonfinite_ == other.nonfinite_; }
  // The Euclidean distance between the finite values: exact for up to kSums values, and beyond that
  // typically within 12%.
  double distance_to(const Sketch& other) const;
  // Their root mean square, as closely.
  double typical() const;

 private:
  static constexpr std::size_t kSums = 32;
  using Sums = std::array<double, kSums>;

  void add(const std::byte* floats, std::size_t count, const std::uint32_t* noise, Sums& sums);

  std::vector<double> sums_;
  std::size_t count_ = 0;
  float largest_ = 0;
  std::uint32_t nonfinite_ = 0;  // A hash.
};

// The least exponent whose power of two is above this magnitude, for `digest_floats`.
int exponent_above(float magnitude);

// How far `FloatDigest::sum` may stray, in multiples of its largest weight, if perturbations move
// so many values by this Euclidean distance.
double tolerance_for(double distance, std::size_t count, int exponent);

}  // namespace ingot
