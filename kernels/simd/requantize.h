// `Requantizer` for a vector of channels. Include it after "kernels/simd/begin.h", and
// "kernels/common/requantize.h" before.
#pragma once

#include "kernels/common/math.h"

namespace ingot::simd::INGOT_ISA {

class VectorRequantizer {
 public:
  // For `count` channels from `first` on.
  VectorRequantizer(const Requantizer& scalar, std::uint32_t first, std::uint32_t count)
      : rounds_twice_(scalar.shifts != nullptr),
        multiplier_(scalar.per_channel ? load(scalar.multipliers + first, count)
                                       : *scalar.multipliers),
        low_(scalar.low),
        high_(scalar.high),
        zero_point_(scalar.zero_point) {
    if (!rounds_twice_) return;
    const I32 shift = scalar.per_channel ? load(scalar.shifts + first, count) : *scalar.shifts;
    left_ = at_least(shift, 0);
    right_ = left_ - shift;
  }

  I32 scale(I32 sums) const {
    if (!rounds_twice_) return round_small(to_float(sums) * from_bits(multiplier_));
    return shift_right_rounded(multiply_fraction(shift_left(sums, left_), multiplier_), right_);
  }
  I32 finish(I32 scaled) const { return at_most(at_least(scaled, low_), high_) + zero_point_; }
  I32 operator()(I32 sums) const { return finish(scale(sums)); }

 private:
  bool rounds_twice_;
  I32 multiplier_;
  I32 left_ = 0;
  I32 right_ = 0;
  I32 low_;
  I32 high_;
  I32 zero_point_;
};

}  // namespace ingot::simd::INGOT_ISA
