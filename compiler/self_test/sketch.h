// A count sketch: a few sums that summarise a tensor of floats, from which the distance between two
// tensors can be estimated. Sketches let the compiler compare two runs without having both arenas
// in memory.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/fingerprint.h"

namespace ingot {

class Sketch {
 public:
  Sketch() = default;
  // Makes the sketch of the float32 values in the parts of `bytes` that `runs` selects.
  Sketch(std::span<const std::byte> bytes, StridedBytes runs);

  std::size_t count() const { return count_; }
  // Returns the largest absolute value among the finite values.
  float largest() const { return largest_; }
  // Returns whether both tensors have their NaNs and infinities at the same positions.
  bool has_same_nonfinite(const Sketch& other) const { return nonfinite_ == other.nonfinite_; }
  // Returns the Euclidean distance between the finite values of the two tensors. The result is
  // exact for up to kSums values, and for more it is an estimate that is typically within 12%.
  double distance_to(const Sketch& other) const;
  // Returns the root mean square of the values, with the same accuracy as `distance_to`.
  double typical() const;

 private:
  static constexpr std::size_t kSums = 32;
  using Sums = std::array<double, kSums>;

  void add(const std::byte* floats, std::size_t count, const std::uint32_t* noise, Sums& sums);

  std::vector<double> sums_;
  std::size_t count_ = 0;
  float largest_ = 0;
  std::uint32_t nonfinite_ = 0;  // A hash of the positions and kinds of NaNs and infinities.
};

// Returns the smallest exponent e for which 2^e is greater than `magnitude`. `digest_floats` takes
// this exponent as its scale.
int exponent_above(float magnitude);

// Returns the tolerance for `FloatDigest::sum`, in multiples of `FloatDigest::kMaxWeight`. The
// digest covers `count` values with the scale `exponent`, and perturbations moved those values by
// the Euclidean distance `distance`.
double tolerance_for(double distance, std::size_t count, int exponent);

}  // namespace ingot
