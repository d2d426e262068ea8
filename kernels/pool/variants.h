// Lists the tuned variants of int8 mean pooling, with the conditions under which each can run a
// step.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/pool/pool_generated.h"

namespace ingot::kernels::pool {

struct Problem {
  std::uint32_t taps;
  std::uint32_t channels;

  static Problem of(const fb::Pool& p, std::size_t /*scratch_bytes*/) {
    return {p.window()->rows().taps() * p.window()->columns().taps(), p.channels()};
  }
};

// The variants divide by multiplying by a fixed-point reciprocal, which is exact for divisors up to
// this one.
inline constexpr std::uint32_t kMostVectorDivisor = 2048;
constexpr Obstacle mean_obstacle(Packing /*packing*/, const Problem& p) {
  return p.taps <= kMostVectorDivisor ? Obstacle::kNone : Obstacle::kLargeWindow;
}

// DSP and Helium add in 16-bit lanes, which hold only this many int8 values.
inline constexpr std::uint32_t kMostNarrowTaps = 256;
constexpr Obstacle helium_mean_obstacle(Packing /*packing*/, const Problem& p) {
  return p.taps <= kMostNarrowTaps ? Obstacle::kNone : Obstacle::kLargeWindow;
}
constexpr Obstacle dsp_mean_obstacle(Packing packing, const Problem& p) {
  return p.channels < 4 ? Obstacle::kFewChannels : helium_mean_obstacle(packing, p);
}

inline constexpr Variants<Problem, 5> kInt8MeanVariants{{
    {feature::kSse2, {}, mean_obstacle},
    {feature::kNeon, {}, mean_obstacle},
    {feature::kHelium, {}, helium_mean_obstacle},
    {feature::kDsp, {}, dsp_mean_obstacle},
    {feature::kScalar, {}, mean_obstacle},
}};

}  // namespace ingot::kernels::pool
