// Lists the tuned variants of int8 depthwise convolution, with the conditions under which each can
// run a step.
#pragma once

#include "kernels/depthwise/depthwise_generated.h"
#include "kernels/entry/variant.h"

namespace ingot::kernels::depthwise {

struct Problem {
  std::uint32_t outputs;
  std::uint32_t multiplier;
  std::uint32_t taps = 0;

  static Problem of(const fb::Depthwise& p, std::size_t /*scratch_bytes*/) {
    return {p.channels() * p.multiplier(), p.multiplier(),
            p.window()->rows().taps() * p.window()->columns().taps()};
  }
};

inline constexpr std::uint32_t kMostInt8Taps = 128;
constexpr Obstacle simd_obstacle(Packing /*packing*/, const Problem& p) {
  return p.taps <= kMostInt8Taps ? Obstacle::kNone : Obstacle::kLargeWindow;
}

// The number of neighbouring channels that each Cortex-M variant accumulates at a time.
inline constexpr Packing kHeliumLanes{8};
inline constexpr Packing kDspLanes{4};
constexpr Obstacle core_obstacle(Packing lanes, const Problem& p) {
  if (p.multiplier != 1) return Obstacle::kMultiplier;
  return p.outputs >= lanes.width ? Obstacle::kNone : Obstacle::kFewChannels;
}

inline constexpr Variants<Problem, 4> kInt8Variants{{
    {feature::kSse2, {}, simd_obstacle},
    {feature::kNeon, {}, simd_obstacle},
    {feature::kHelium, kHeliumLanes, core_obstacle},
    {feature::kDsp, kDspLanes, core_obstacle},
}};

}  // namespace ingot::kernels::depthwise
