// The cache blocks of the SIMD variants, and the scratch that follows from them. The compiler
// reserves scratch by these numbers; a variant that finds less still runs, more slowly.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/packing.h"
#include "kernels/matmul/loops.h"

namespace ingot::kernels::matmul {

// A block of B stays in the second-level cache while strips of A pass through the first.
inline constexpr std::uint32_t kRowBlock = 384;
inline constexpr std::uint32_t kColumnBlock = 128;
inline constexpr std::uint32_t kDepthBlock = 256;

// A float32 B that the compiler could not pack is repacked a block at a time, to this width.
inline constexpr std::uint32_t kRepackedWidth = 16;

constexpr std::uint64_t float_repack_bytes(std::uint32_t n, std::uint32_t k) {
  return std::uint64_t{round_up(std::min(n, kColumnBlock), kRepackedWidth)} *
         std::min(k, kDepthBlock) * sizeof(float);
}

// Repacking costs a pass over B, which only several strips of A repay. A narrow row-major B is as
// good as a packed one.
constexpr bool is_worth_repacking(std::uint32_t m, std::uint32_t n, const Layout& b) {
  return b.width == 1 ? m >= 8 && n >= 4 : m >= 32 && b.width > 64;
}

// A strip of int8 rows, staged by any variant: at most 6 rows of two-byte inputs or 8 of one.
constexpr std::uint64_t int8_strip_bytes(std::uint32_t m, std::uint32_t k) {
  return round_up<std::uint64_t>(
      std::uint64_t{std::min<std::uint32_t>(m, 6)} * 2 * round_up(k, kInt8Depth), kAlignment);
}

// A block of an int8 B in the variants' order, after a bias for each of its columns.
constexpr std::uint64_t int8_repack_bytes(std::uint32_t n, std::uint32_t k) {
  return std::uint64_t{round_up(std::min(n, kColumnBlock), kInt8Width)} *
         (sizeof(std::int32_t) + round_up(k, kInt8Depth));
}

}  // namespace ingot::kernels::matmul
