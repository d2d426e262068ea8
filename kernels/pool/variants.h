// Lists the tuned variants of int8 mean pooling, with the conditions under which each can run a
// step.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/pool/pool_generated.h"

namespace ingot::kernels::pool {

struct Problem {
  std::uint32_t taps;

  static Problem of(const fb::Pool& p, std::size_t /*scratch_bytes*/) {
    return {p.window()->rows().taps() * p.window()->columns().taps()};
  }
};

// The variants divide by multiplying by a fixed-point reciprocal, which is exact for divisors up to
// this one. A microcontroller's variant has a slower loop for larger ones.
inline constexpr std::uint32_t kMostVectorDivisor = 2048;
constexpr Obstacle mean_obstacle(Packing /*packing*/, const Problem& p) {
  return p.taps <= kMostVectorDivisor ? Obstacle::kNone : Obstacle::kLargeWindow;
}

inline constexpr Variants<Problem, 3> kInt8MeanVariants{{
    {feature::kSse2, {}, mean_obstacle},
    {feature::kNeon, {}, mean_obstacle},
    {feature::kMcu, {}, mean_obstacle},
}};

}  // namespace ingot::kernels::pool
