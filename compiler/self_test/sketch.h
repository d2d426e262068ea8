// A few sums that stand for many floats when asking how far they are from others (a count sketch).
// With it, two runs can be compared without both arenas in memory.
#pragma once

#include <span>
#include <vector>

#include "runtime/fingerprint.h"

namespace ingot {

class Sketch {
 public:
  Sketch() = default;
  // Of the finite float32 values among the bytes.
  Sketch(std::span<const std::byte> bytes, Runs runs);

  std::size_t count() const { return count_; }
  float largest() const { return largest_; }
  // The Euclidean distance: exact for up to kSums values, and beyond that typically within 12%.
  double distance_to(const Sketch& other) const;

 private:
  static constexpr std::size_t kSums = 32;

  std::vector<double> sums_;
  std::size_t count_ = 0;
  float largest_ = 0;
};

}  // namespace ingot
