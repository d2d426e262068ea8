// The tuned variants of an int8 reduction in bands, and the steps that each takes.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/pool/variants.h"
#include "kernels/reduce/accumulate_generated.h"

namespace ingot::kernels::reduce {

struct BandProblem {
  // Whether the band only adds to running sums. The last band finishes them instead.
  bool only_sums;
  std::uint32_t count;

  static BandProblem of(const fb::Accumulate& p, std::size_t /*scratch_bytes*/) {
    return {p.fold() != fb::Fold::Max && p.done() + p.count() != p.total(), p.count()};
  }
};

constexpr Obstacle helium_band_obstacle(Packing /*packing*/, const BandProblem& p) {
  return p.only_sums ? Obstacle::kNone : Obstacle::kNoVariant;
}
// This variant sums with the pooling's loop.
constexpr Obstacle dsp_band_obstacle(Packing packing, const BandProblem& p) {
  return p.count > pool::kMostCoreTaps ? Obstacle::kLargeWindow : helium_band_obstacle(packing, p);
}

inline constexpr Variants<BandProblem, 2> kInt8BandVariants{{
    {feature::kHelium, {}, helium_band_obstacle},
    {feature::kDsp, {}, dsp_band_obstacle},
}};

}  // namespace ingot::kernels::reduce
