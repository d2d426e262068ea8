// The tuned variants of the matrix product, and the conditions under which each can run a step.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/matmul/blocking.h"
#include "kernels/matmul/matmul_generated.h"
#include "kernels/matmul/packings.h"

namespace ingot::kernels::matmul {

// The facts about a matmul step that decide whether a variant can run it.
struct Problem {
  Layout b;
  std::uint32_t m = 0;
  std::uint32_t n = 0;
  bool has_a_zero_point = false;
  std::size_t scratch_bytes = 0;
  // Only lowering sets this, since a plan's parameters do not record it. It affects only the amount
  // of scratch that a variant asks for.
  bool b_is_constant = false;

  static Problem of(const fb::Matmul& p, std::size_t scratch_bytes) {
    return {{p.k(), p.packing()->width(), p.packing()->depth_log2()},
            p.m(),
            p.n(),
            p.a_zero_point() != 0,
            scratch_bytes};
  }
};

// Returns kPacking if a float32 SIMD variant cannot read this B. With enough scratch, the variant
// can repack any B. Otherwise it must read B in place, either as contiguous columns for dot
// products or as row-major panels.
constexpr Obstacle simd_float_obstacle(Packing lanes, const Problem& p) {
  const bool reads_in_place =
      fills_lanes(lanes, p.b) || (p.b.depth_log2 == 0 && (p.b.width == 1 || p.b.width >= p.n));
  return reads_in_place || p.scratch_bytes >= float_repack_bytes(p.n, p.b.rows)
             ? Obstacle::kNone
             : Obstacle::kPacking;
}
// Returns the scratch for repacking a B that is not constant, or zero if that is not worthwhile.
// Repacking changes the order of the float sums. So the answer depends on the whole product's `p.m`
// and not on `rows`, and splitting a step into bands of rows does not change its results.
constexpr std::uint64_t simd_float_scratch(Packing /*lanes*/, const Problem& p,
                                           std::uint32_t /*rows*/) {
  return !p.b_is_constant && is_worth_repacking(p.m, p.n, p.b) ? float_repack_bytes(p.n, p.b.rows)
                                                               : 0;
}
constexpr Obstacle mcu_float_obstacle(Packing packing, const Problem& p) {
  return packing.reads(p.b) ? Obstacle::kNone : Obstacle::kPacking;
}

inline constexpr Variants<Problem, 6> kFloatVariants{{
    {feature::kAvx512, {16}, simd_float_obstacle, simd_float_scratch},
    {feature::kAvx2, {8}, simd_float_obstacle, simd_float_scratch},
    {feature::kSse2, {4}, simd_float_obstacle, simd_float_scratch},
    {feature::kNeon, {4}, simd_float_obstacle, simd_float_scratch},
    {feature::kHelium, kMcuFloat, mcu_float_obstacle},
    {feature::kDsp, kMcuFloat, mcu_float_obstacle},
}};

// Returns the scratch that an int8 SIMD variant needs to repack B at run time. That is zero unless
// B has a different packing, or A has a zero point that is not yet folded into the bias.
constexpr std::uint64_t repack_bytes(Packing packing, const Problem& p) {
  return packing.reads(p.b) && !p.has_a_zero_point ? 0 : int8_repack_bytes(p.n, p.b.rows);
}
constexpr std::uint64_t simd_int8_scratch(Packing packing, const Problem& p, std::uint32_t rows) {
  return repack_bytes(packing, p) + int8_strip_bytes(rows, p.b.rows);
}
constexpr Obstacle simd_int8_obstacle(Packing packing, const Problem& p) {
  return p.scratch_bytes >= simd_int8_scratch(packing, p, 1) ? Obstacle::kNone : Obstacle::kScratch;
}

// Returns how many columns of B a microcontroller repacks at a time: those that fit in about 1 KiB,
// in whole fours. Each needs its weights and an int32 bias.
constexpr std::uint32_t mcu_repacked_columns(Packing packing, std::uint32_t n, std::uint32_t k) {
  return std::clamp<std::uint32_t>(256 / (packing.layout(k).padded_rows() + 4) * 4, 4,
                                   round_up(n, 4));
}
constexpr std::uint64_t mcu_repack_bytes(Packing packing, const Problem& p) {
  if (packing.reads(p.b) && !p.has_a_zero_point) return 0;
  return std::uint64_t{mcu_repacked_columns(packing, p.n, p.b.rows)} *
         (packing.layout(p.b.rows).padded_rows() + 4);
}
constexpr Obstacle mcu_int8_obstacle(Packing packing, const Problem& p) {
  return p.scratch_bytes >= mcu_repack_bytes(packing, p) ? Obstacle::kNone : Obstacle::kScratch;
}
// Returns the scratch that makes a product of several rows faster.
constexpr std::uint64_t mcu_rows_bytes(Packing packing, std::uint32_t k) {
  return packing.staged_bytes != 1                      ? mcu_strip_bytes(packing, k)
         : packing.depth_log2 == kHeliumInt8.depth_log2 ? kHeliumSumBytes
                                                        : 0;
}
constexpr std::uint64_t mcu_int8_scratch(Packing packing, const Problem& p, std::uint32_t rows) {
  const bool has_enough_rows = rows >= (packing.staged_bytes != 1 ? 2 : kHeliumRows);
  return round_up<std::uint64_t>(mcu_repack_bytes(packing, p), kAlignment) +
         (has_enough_rows ? mcu_rows_bytes(packing, p.b.rows) : 0);
}

inline constexpr Variants<Problem, 6> kInt8Variants{{
    {feature::kSse2, kX86Int8, simd_int8_obstacle, simd_int8_scratch},
    {feature::kNeon, kNeonInt8, simd_int8_obstacle, simd_int8_scratch},
    {feature::kHelium, kHeliumInt8, mcu_int8_obstacle, mcu_int8_scratch},
    {feature::kDsp, kDspInt8, mcu_int8_obstacle, mcu_int8_scratch},
    {feature::kRiscv, kRiscvInt8, mcu_int8_obstacle, mcu_int8_scratch},
    {feature::kScalar, kScalarInt8, mcu_int8_obstacle, mcu_int8_scratch},
}};

}  // namespace ingot::kernels::matmul
