// Lists the tuned variants of an int8 sum, whole or in bands, with the conditions under which
// each can run a step.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/reduce/accumulate_generated.h"
#include "kernels/reduce/reduce_generated.h"

namespace ingot::kernels::reduce {

struct BandProblem {
  // Whether the band only adds to running sums. This is false for a maximum, and for the last band,
  // which also turns the sums into results.
  bool only_sums;
  std::uint32_t count;

  static BandProblem of(const fb::Accumulate& p, std::size_t /*scratch_bytes*/) {
    return {p.fold() != fb::Fold::Max && p.done() + p.count() != p.total(), p.count()};
  }
};

constexpr Obstacle helium_band_obstacle(Packing /*packing*/, const BandProblem& p) {
  return p.only_sums ? Obstacle::kNone : Obstacle::kLastBand;
}

// DSP adds in 16-bit lanes, which hold only so many int8 values.
inline constexpr std::uint32_t kMostNarrowRows = 256;
constexpr Obstacle dsp_band_obstacle(Packing packing, const BandProblem& p) {
  return p.count > kMostNarrowRows ? Obstacle::kLargeWindow : helium_band_obstacle(packing, p);
}

inline constexpr Variants<BandProblem, 2> kInt8BandVariants{{
    {feature::kHelium, {}, helium_band_obstacle},
    {feature::kDsp, {}, dsp_band_obstacle},
}};

struct SumProblem {
  std::uint32_t inner;

  static SumProblem of(const fb::Reduce& p, std::size_t /*scratch_bytes*/) { return {p.inner()}; }
};

constexpr Obstacle mcu_sum_obstacle(Packing /*packing*/, const SumProblem& p) {
  return p.inner == 2 || p.inner == 3 ? Obstacle::kFewChannels : Obstacle::kNone;
}

inline constexpr Variants<SumProblem, 4> kInt8SumVariants{{
    {feature::kSse2},
    {feature::kNeon},
    {feature::kHelium, {}, mcu_sum_obstacle},
    {feature::kDsp, {}, mcu_sum_obstacle},
}};

}  // namespace ingot::kernels::reduce
