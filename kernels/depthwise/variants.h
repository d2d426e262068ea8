// Lists the tuned variants of int8 depthwise convolution, with the conditions under which each can
// run a step.
#pragma once

#include "kernels/depthwise/depthwise_generated.h"
#include "kernels/entry/variant.h"

namespace ingot::kernels::depthwise {

struct Problem {
  std::uint32_t taps;

  static Problem of(const fb::Depthwise& p, std::size_t /*scratch_bytes*/) {
    return {p.window()->rows().taps() * p.window()->columns().taps()};
  }
};

inline constexpr std::uint32_t kMostInt8Taps = 128;
constexpr Obstacle simd_obstacle(Packing /*packing*/, const Problem& p) {
  return p.taps <= kMostInt8Taps ? Obstacle::kNone : Obstacle::kLargeWindow;
}

inline constexpr Variants<Problem, 3> kInt8Variants{{
    {feature::kSse2, {}, simd_obstacle},
    {feature::kNeon, {}, simd_obstacle},
    {feature::kMcu},
}};

}  // namespace ingot::kernels::depthwise
