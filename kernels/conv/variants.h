// Lists the tuned variants of dense convolution, with the conditions under which each can run a
// step and the scratch that it wants.
#pragma once

#include "kernels/conv/blocking.h"
#include "kernels/conv/conv_generated.h"
#include "kernels/entry/variant.h"
#include "kernels/matmul/packings.h"

namespace ingot::kernels::conv {

struct Problem {
  Layout weights;
  const fb::Window& window;
  // The number of input channels in one group.
  std::uint32_t inputs;
  std::uint32_t groups;
  std::size_t scratch_bytes = 0;

  static Problem of(const fb::Conv& p, std::size_t scratch_bytes) {
    const auto depth = static_cast<std::uint32_t>(count_taps(*p.window()).value()) * p.inputs();
    return {{depth, p.packing()->width(), p.packing()->depth_log2()},
            *p.window(),
            p.inputs(),
            p.groups(),
            scratch_bytes};
  }

  // Returns whether there is enough scratch to run: either no patch needs to be copied, or scratch
  // can hold one patch whose elements take `staged_bytes` each.
  bool has_room(std::size_t staged_bytes, bool needs_conversion) const {
    const Span rows(window.rows(), {0, window.rows().output()});
    const Span columns(window.columns(), {0, window.columns().output()});
    return (!needs_conversion && lies_in_place(window, groups, rows, columns)) ||
           (count_taps(window) * inputs * staged_bytes).value() <= scratch_bytes;
  }
};

// Returns the reason, if any, why the float32 SIMD variant cannot run a step. The variant always
// requires some scratch, even for a band of rows that has no padding and would not use it.
// Otherwise that band could run SIMD code while the others ran portable code, and round
// differently.
inline Obstacle simd_float_obstacle(Packing lanes, const Problem& p) {
  if (!matmul::fills_lanes(lanes, p.weights)) return Obstacle::kPacking;
  return p.scratch_bytes != 0 && p.has_room(sizeof(float), false) ? Obstacle::kNone
                                                                  : Obstacle::kScratch;
}
inline std::uint64_t simd_float_scratch(Packing lanes, const Problem& p, std::uint32_t pixels) {
  return matmul::fills_lanes(lanes, p.weights)
             ? copy_bytes(p.window, pixels, std::uint64_t{p.inputs} * sizeof(float))
             : 0;
}
constexpr Obstacle mcu_float_obstacle(Packing packing, const Problem& p) {
  return packing.reads(p.weights) || Packing{}.reads(p.weights) ? Obstacle::kNone
                                                                : Obstacle::kPacking;
}

inline constexpr Variants<Problem, 6> kFloatVariants{{
    {feature::kAvx512, {16}, simd_float_obstacle, simd_float_scratch},
    {feature::kAvx2, {8}, simd_float_obstacle, simd_float_scratch},
    {feature::kSse2, {4}, simd_float_obstacle, simd_float_scratch},
    {feature::kNeon, {4}, simd_float_obstacle, simd_float_scratch},
    {feature::kHelium, matmul::kMcuFloat, mcu_float_obstacle},
    {feature::kDsp, matmul::kMcuFloat, mcu_float_obstacle},
}};

// Returns the reason, if any, why the int8 SIMD variant cannot run a step. The packing interleaves
// the weights' rows in groups, and the elements in one row of the window must fill a whole number
// of those groups.
inline Obstacle simd_int8_obstacle(Packing packing, const Problem& p) {
  if (!packing.reads(p.weights) || p.window.columns().taps() * p.inputs % p.weights.depth() != 0)
    return Obstacle::kPacking;
  return p.has_room(packing.staged_bytes, packing.staged_bytes != 1) ? Obstacle::kNone
                                                                     : Obstacle::kScratch;
}
// Returns the scratch that the int8 SIMD variant wants. It allows two bytes for each input on every
// target, because x86 widens the inputs to 16 bits when it copies them.
inline std::uint64_t simd_int8_scratch(Packing /*packing*/, const Problem& p,
                                       std::uint32_t pixels) {
  return copy_bytes(p.window, pixels, std::uint64_t{p.inputs} * 2);
}
constexpr std::uint64_t mcu_int8_scratch(Packing packing, const Problem& p,
                                         std::uint32_t /*pixels*/) {
  return matmul::mcu_strip_bytes(packing, p.weights.rows);
}
constexpr Obstacle mcu_int8_obstacle(Packing packing, const Problem& p) {
  if (!packing.reads(p.weights)) return Obstacle::kPacking;
  return p.scratch_bytes >= mcu_int8_scratch(packing, p, 1) ? Obstacle::kNone : Obstacle::kScratch;
}

inline constexpr Variants<Problem, 6> kInt8Variants{{
    {feature::kSse2, matmul::kX86Int8, simd_int8_obstacle, simd_int8_scratch},
    {feature::kNeon, matmul::kNeonInt8, simd_int8_obstacle, simd_int8_scratch},
    {feature::kHelium, matmul::kHeliumInt8, mcu_int8_obstacle, mcu_int8_scratch},
    {feature::kDsp, matmul::kDspInt8, mcu_int8_obstacle, mcu_int8_scratch},
    {feature::kRiscv, matmul::kRiscvInt8, mcu_int8_obstacle, mcu_int8_scratch},
    {feature::kScalar, matmul::kScalarInt8, mcu_int8_obstacle, mcu_int8_scratch},
}};

}  // namespace ingot::kernels::conv
