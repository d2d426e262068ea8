// The cache blocks of the SIMD variants, and the scratch that follows from them. The compiler
// reserves scratch by these numbers; a variant that finds less still runs, more slowly.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/layout/packing.h"
#include "kernels/matmul/loops.h"

namespace ingot::kernels::matmul {

// A block of A stays in the second-level cache while B passes by, a few panels at a time.
inline constexpr std::uint32_t kRowBlock = 128;
inline constexpr std::uint32_t kDepthBlock = 512;
// No panel is wider, and a tile's columns start at a multiple of this.
inline constexpr std::uint32_t kWidestPanel = 16;
// A B that the compiler could not pack is repacked so many columns at a time.
inline constexpr std::uint32_t kColumnBlock = 192;

// As few pieces of at most `most` as there can be, and as even.
constexpr Tiling even_pieces(std::uint32_t items, std::uint32_t most) {
  return {items, divide_up(items, divide_up(items, most))};
}

// For one of several parts of the depth: it goes on from the sums in C, and only the last is
// clamped.
FloatBlock as_part(FloatBlock block, std::uint32_t part, std::uint32_t parts);

// Cuts a block of any size into ones that fit the cache. An element's sum does not depend on how.
void multiply_in_blocks(const FloatBlock& whole, const FloatLoops& loops);

constexpr std::uint64_t float_repack_bytes(std::uint32_t n, std::uint32_t k) {
  return std::uint64_t{round_up(std::min(n, kColumnBlock), kWidestPanel)} *
         std::min(k, kDepthBlock) * sizeof(float);
}

// Repacking costs a pass over B, which only several strips of A repay.
constexpr bool is_worth_repacking(std::uint32_t m, std::uint32_t n, const Layout& b) {
  return n >= 4 && m >= (b.width == 1 ? 8 : 16);
}

// Rows of int8 that any variant has staged: at least one, and as many as the first-level cache
// holds.
constexpr std::uint64_t int8_strip_bytes(std::uint32_t m, std::uint32_t k) {
  const std::uint64_t row_bytes = 2 * round_up<std::uint64_t>(k, 4);
  return round_up(
      row_bytes * std::min<std::uint64_t>(m, std::max<std::uint64_t>(16384 / row_bytes, 8)),
      kAlignment);
}

// A block of an int8 B in the variants' order, after a bias for each of its columns.
constexpr std::uint64_t int8_repack_bytes(std::uint32_t n, std::uint32_t k) {
  return std::uint64_t{round_up(std::min(n, kColumnBlock), kWidestPanel)} *
         (sizeof(std::int32_t) + round_up(k, 4));
}

}  // namespace ingot::kernels::matmul
