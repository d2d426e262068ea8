// Lists the tuned variants of int8 pooling, with the conditions under which each can run a step.
#pragma once

#include <algorithm>

#include "kernels/entry/variant.h"
#include "kernels/pool/pool_generated.h"

namespace ingot::kernels::pool {

struct Problem {
  std::uint32_t channels;
  std::uint32_t taps_on_image;  // The most taps of one window that are inside the image.
  std::uint32_t taps = 0;

  static Problem of(const fb::Pool& p, std::size_t /*scratch_bytes*/) {
    const auto on_image = [](const fb::Sweep& s) { return std::min(s.taps(), s.input()); };
    const fb::Window& w = *p.window();
    return {p.channels(), on_image(w.rows()) * on_image(w.columns()),
            w.rows().taps() * w.columns().taps()};
  }
};

// The maximum number of taps for the Cortex-M variants. They process four channels at a time, and
// the DSP variant's accumulators have only 16 bits.
inline constexpr std::uint32_t kMostCoreTaps = 255;
constexpr Obstacle core_obstacle(Packing /*packing*/, const Problem& p) {
  if (p.channels < 4) return Obstacle::kFewChannels;
  return p.taps_on_image <= kMostCoreTaps ? Obstacle::kNone : Obstacle::kLargeWindow;
}

// The SIMD variants divide by multiplying by a fixed-point reciprocal, which is exact for divisors
// up to this limit.
inline constexpr std::uint32_t kMostVectorDivisor = 2048;
constexpr Obstacle simd_mean_obstacle(Packing /*packing*/, const Problem& p) {
  return p.taps <= kMostVectorDivisor ? Obstacle::kNone : Obstacle::kLargeWindow;
}

inline constexpr Variants<Problem, 4> kInt8Variants{{
    {feature::kSse2},
    {feature::kNeon},
    {feature::kHelium, {}, core_obstacle},
    {feature::kDsp, {}, core_obstacle},
}};
inline constexpr Variants<Problem, 4> kInt8MeanVariants{{
    {feature::kSse2, {}, simd_mean_obstacle},
    {feature::kNeon, {}, simd_mean_obstacle},
    kInt8Variants[2],
    kInt8Variants[3],
}};

}  // namespace ingot::kernels::pool
