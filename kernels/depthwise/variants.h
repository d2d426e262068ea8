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

// DSP slides a window whose two sweeps are both usual along one of them, and takes any other window
// one pixel at a time.
inline std::uint32_t middle_tap_of(const fb::Sweep& sweep, std::uint32_t output) {
  return output * sweep.stride() + 1 - sweep.before();
}
// Returns whether the sweep has three adjacent taps, of which the middle one is never padding.
inline bool is_usual(const fb::Sweep& sweep) {
  return sweep.taps() == 3 && sweep.dilation() == 1 && sweep.before() <= 1 && sweep.input() >= 3 &&
         middle_tap_of(sweep, sweep.output() - 1) < sweep.input();
}
// Shorter lines are left to the general loops, which then cost less.
inline constexpr std::uint32_t kShortestLine = 7;
inline bool can_slide_along(const fb::Sweep& sweep, std::uint32_t outputs, std::size_t input_step) {
  return sweep.stride() == 1 && outputs >= kShortestLine && input_step <= UINT16_MAX;
}
// RISC-V slides only along the rows, but takes lines of any length and a stride of two as well.
inline bool can_slide_on_riscv(const fb::Window& window) {
  return is_usual(window.rows()) && is_usual(window.columns()) && window.columns().stride() <= 2;
}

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
