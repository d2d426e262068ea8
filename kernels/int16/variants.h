// The conditions under which the tuned variants of the int16 kernels can run a step.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/int16/int16_generated.h"

namespace ingot::kernels::int16 {

// The most products that are summed in 32 bits, at 2^22 each. It is a multiple of kDepthStep.
inline constexpr std::uint32_t kMostTerms = 480;
// The inner loops take up to this many products at a time. A staged patch is padded with zeros to a
// multiple of it, and the loops may read this many bytes past the last weight.
inline constexpr std::uint32_t kDepthStep = 32;
// The least shift of a step with narrow sums, unless it rounds twice.
inline constexpr std::int32_t kLeastNarrowShift = 33;
// The most patches that are staged at a time.
inline constexpr std::uint32_t kStripRows = 3;

constexpr std::uint64_t patch_bytes(std::uint32_t depth) {
  return 2 * round_up<std::uint64_t>(depth, kDepthStep);
}

struct ConvProblem {
  std::uint32_t taps;
  std::uint32_t inputs;
  std::uint32_t groups;
  std::size_t scratch_bytes = 0;
  bool has_weight_zero_point = false;

  static ConvProblem of(const fb::Int16Conv& p, std::size_t scratch_bytes) {
    return {p.window()->rows().taps() * p.window()->columns().taps(), p.inputs(), p.groups(),
            scratch_bytes, p.weight_zero_point() != 0};
  }
};

constexpr std::uint64_t conv_scratch(Packing /*packing*/, const ConvProblem& p,
                                     std::uint32_t pixels) {
  return std::min(pixels, kStripRows) * patch_bytes(p.taps * p.inputs);
}
constexpr Obstacle conv_obstacle(Packing packing, const ConvProblem& p) {
  // The sum of a patch must then fit in 32 bits.
  if (p.has_weight_zero_point && std::uint64_t{p.taps} * p.inputs > 1 << 16)
    return Obstacle::kLargeWindow;
  return p.scratch_bytes >= conv_scratch(packing, p, 1) ? Obstacle::kNone : Obstacle::kScratch;
}

constexpr std::uint64_t depthwise_scratch(Packing /*packing*/, const ConvProblem& p,
                                          std::uint32_t /*pixels*/) {
  return patch_bytes(p.taps * p.groups);
}
constexpr Obstacle depthwise_obstacle(Packing packing, const ConvProblem& p) {
  if (p.taps > kMostTerms / (p.has_weight_zero_point ? 2 : 1)) return Obstacle::kLargeWindow;
  return p.scratch_bytes >= depthwise_scratch(packing, p, 1) ? Obstacle::kNone : Obstacle::kScratch;
}

struct BinaryProblem {
  fb::WideRounding rounding;

  static BinaryProblem of(const fb::Int16Binary& p, std::size_t /*scratch_bytes*/) {
    return {p.requantization()->rounding()};
  }
};

constexpr Obstacle binary_obstacle(Packing /*packing*/, const BinaryProblem& p) {
  return p.rounding == fb::WideRounding::Twice ? Obstacle::kNone : Obstacle::kRounding;
}

struct RescaleProblem {
  // Whether it rounds twice, by one factor, and its zero points and bounds are those of an int16.
  bool is_plain;

  static RescaleProblem of(const fb::Int16Rescale& p, std::size_t /*scratch_bytes*/) {
    const auto fits = [](std::int32_t x) { return x >= INT16_MIN && x <= INT16_MAX; };
    return {p.rounding() == fb::WideRounding::Twice && p.multiplier() == p.negative_multiplier() &&
            p.shift() == p.negative_shift() && fits(p.input_zero_point()) && fits(p.zero_point()) &&
            fits(p.min()) && fits(p.max())};
  }
};

constexpr Obstacle rescale_obstacle(Packing /*packing*/, const RescaleProblem& p) {
  return p.is_plain ? Obstacle::kNone : Obstacle::kRounding;
}

inline constexpr Variants<RescaleProblem, 1> kRescaleVariants{
    {{feature::kMcu, {}, rescale_obstacle}}};
inline constexpr Variants<AnyStep, 2> kTableVariants{{{feature::kDsp}, {feature::kHelium}}};
inline constexpr auto kConvVariants = on_every_processor<ConvProblem>(conv_obstacle, conv_scratch);
inline constexpr auto kDepthwiseVariants =
    on_every_processor<ConvProblem>(depthwise_obstacle, depthwise_scratch);
inline constexpr auto kBinaryVariants = on_every_processor<BinaryProblem>(binary_obstacle);

}  // namespace ingot::kernels::int16
