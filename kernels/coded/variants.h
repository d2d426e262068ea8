// The scratch in which the tuned variants decode weights, and the conditions under which they run.
//
// A dense step decodes a slab of whole columns to the start of its scratch, and hands that slab and
// the remaining scratch to the ordinary convolution. A depthwise step decodes all its weights.
#pragma once

#include "kernels/coded/matrix.h"
#include "kernels/conv/variants.h"

namespace ingot::kernels::coded {

struct Problem {
  conv::Problem conv;
  std::uint32_t outputs;  // In one group.
  bool by_rows = false;

  static Problem of(const fb::Coded& p, std::size_t scratch_bytes) {
    return {conv::Problem::of(*p.conv(), scratch_bytes), p.conv()->outputs(), p.by_rows()};
  }
  std::uint32_t depth() const { return conv.weights.rows; }
  // Returns the convolution's problem once `bytes` of the scratch are taken.
  conv::Problem after(std::uint64_t bytes) const {
    conv::Problem rest = conv;
    rest.scratch_bytes -=
        static_cast<std::size_t>(std::min<std::uint64_t>(bytes, conv.scratch_bytes));
    return rest;
  }
};

// Returns the columns of a slab: a multiple of `step` that takes about `budget` bytes.
constexpr std::uint32_t slab_columns(std::uint32_t all, std::uint64_t column_bytes,
                                     std::uint32_t step, std::uint32_t budget) {
  const std::uint32_t fit =
      column_bytes > budget ? 0 : budget / static_cast<std::uint32_t>(column_bytes);
  return std::min(std::max(fit / step * step, step), round_up(all, step));
}

// A slab of floats stays in the second-level cache. Its widest register tile has three panels.
inline std::uint32_t float_slab_columns(const Problem& p) {
  const std::uint32_t columns = slab_columns(p.outputs, 4ULL * p.depth(), kPanel, 96 * 1024);
  return columns >= p.outputs || columns < 3 * kPanel ? columns : columns - columns % (3 * kPanel);
}
inline std::uint64_t float_slab_bytes(const Problem& p) {
  // One more row of a panel is for the half of a last int4 line that is no weight.
  return 4 * (std::uint64_t{p.depth()} * float_slab_columns(p) + kPanel);
}

inline std::uint64_t simd_float_scratch(Packing /*packing*/, const Problem& p,
                                        std::uint32_t pixels) {
  if (p.by_rows) return 0;
  const conv::Problem decoded{{p.depth(), kPanel}, p.conv.window, p.conv.inputs, p.conv.groups};
  const Span rows(p.conv.window.rows(), {0, p.conv.window.rows().output()});
  const Span columns(p.conv.window.columns(), {0, p.conv.window.columns().output()});
  return float_slab_bytes(p) + (conv::lies_in_place(p.conv.window, p.conv.groups, rows, columns)
                                    ? kAlignment
                                    : conv::simd_float_scratch({kPanel}, decoded, pixels));
}
inline Obstacle simd_float_obstacle(Packing /*packing*/, const Problem& p) {
  const conv::Problem rest = p.after(float_slab_bytes(p));
  return p.by_rows || (rest.scratch_bytes != 0 && rest.has_room(sizeof(float), false))
             ? Obstacle::kNone
             : Obstacle::kScratch;
}

// A microcontroller decodes this many rows of one of its panels at a time.
inline constexpr std::uint32_t kMcuSlabRows = 96;

inline std::uint64_t mcu_float_scratch(Packing /*packing*/, const Problem& p,
                                       std::uint32_t /*pixels*/) {
  if (p.by_rows) return 0;
  return std::uint64_t{round_up(std::min(p.depth(), kMcuSlabRows), 2)} * matmul::kMcuFloatWidth *
         sizeof(float);
}

inline std::uint64_t float_depthwise_scratch(Packing /*packing*/, const Problem& p,
                                             std::uint32_t /*pixels*/) {
  return round_up<std::uint64_t>(4ULL * round_up(p.depth(), 2) * p.conv.groups * p.outputs,
                                 kAlignment);
}
inline std::uint64_t int4_depthwise_scratch(Packing /*packing*/, const Problem& p,
                                            std::uint32_t /*pixels*/) {
  return 2 * Nibbles::bytes_for(std::size_t{p.depth()} * p.conv.groups * p.outputs);
}

template <auto kScratch>
Obstacle lacks_scratch(Packing packing, const Problem& p) {
  return p.conv.scratch_bytes >= kScratch(packing, p, 1) ? Obstacle::kNone : Obstacle::kScratch;
}

// Only a microcontroller's packings have fewer than eight columns in a panel.
inline std::uint32_t int4_slab_columns(const Problem& p) {
  const bool is_for_mcu = p.conv.weights.width < 8;
  return slab_columns(p.outputs, p.conv.weights.padded_rows(), is_for_mcu ? 8 : kPanel,
                      is_for_mcu ? 3 * 1024 : 48 * 1024);
}
inline std::uint64_t int4_slab_bytes(const Problem& p) {
  return round_up<std::uint64_t>(std::uint64_t{int4_slab_columns(p)} * p.conv.weights.padded_rows(),
                                 Nibbles::kMatrixMultiple);
}

// The int8 variant in row `kRow` of the convolution's table, after a slab.
template <std::size_t kRow>
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
inline constexpr Variant<Problem> kAfterSlab{
    conv::kInt8Variants[kRow].needs, conv::kInt8Variants[kRow].packing,
    [](Packing /*packing*/, const Problem& p) {
      return conv::kInt8Variants[kRow].obstacle(p.after(int4_slab_bytes(p)));
    },
    [](Packing /*packing*/, const Problem& p, std::uint32_t pixels) {
      return int4_slab_bytes(p) + conv::kInt8Variants[kRow].scratch_bytes(p.conv, pixels);
    }};

// DSP can multiply straight from the codes. It gains from unpacking a small matrix for many pixels.
inline bool suits_dsp_slab(const Problem& p) {
  return int4_slab_columns(p) >= p.outputs && int4_slab_bytes(p) <= 2048 &&
         pixels_to_compute(p.conv.window) >= 8;
}
static_assert(conv::kInt8Variants[3].needs == feature::kDsp);
inline constexpr Variant<Problem> kDspInt4{
    feature::kDsp, matmul::kDspInt8,
    [](Packing /*packing*/, const Problem& p) { return conv::kInt8Variants[3].obstacle(p.conv); },
    [](Packing /*packing*/, const Problem& p, std::uint32_t pixels) {
      return (suits_dsp_slab(p) ? int4_slab_bytes(p) : 0) +
             conv::kInt8Variants[3].scratch_bytes(p.conv, pixels);
    }};

inline constexpr Variants<Problem, 6> kInt4Variants{
    {kAfterSlab<0>, kAfterSlab<1>, kAfterSlab<2>, kDspInt4, kAfterSlab<4>, kAfterSlab<5>}};
inline constexpr auto kInt4DepthwiseVariants =
    on_every_processor<Problem>(lacks_scratch<int4_depthwise_scratch>, int4_depthwise_scratch);

inline constexpr Variants<Problem, 4> kFloatVariants{{
    {feature::kSse2, {}, simd_float_obstacle, simd_float_scratch},
    {feature::kNeon, {}, simd_float_obstacle, simd_float_scratch},
    {feature::kHelium, {}, lacks_scratch<mcu_float_scratch>, mcu_float_scratch},
    {feature::kDsp, {}, lacks_scratch<mcu_float_scratch>, mcu_float_scratch},
}};
inline constexpr auto kFloatDepthwiseVariants =
    on_every_processor<Problem>(lacks_scratch<float_depthwise_scratch>, float_depthwise_scratch);

}  // namespace ingot::kernels::coded
