// The cache block sizes of the SIMD matrix products, and the scratch sizes that follow from them.
// The compiler reserves scratch by these formulas. A step that is given less still runs, but more
// slowly.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/layout/packing.h"
#include "kernels/layout/tiling.h"
#include "kernels/matmul/loops.h"

namespace ingot::kernels::matmul {

// The maximum rows and depth of a block of A. The block stays in the second-level cache while it is
// multiplied by B, a few panels at a time.
inline constexpr std::uint32_t kRowBlock = 128;
inline constexpr std::uint32_t kDepthBlock = 512;
// The maximum number of columns in a panel of B that is packed for a SIMD variant. The columns of
// such a variant's tiles start at a multiple of this.
inline constexpr std::uint32_t kWidestPanel = 16;
// The number of columns of B that are repacked at a time, if the compiler could not pack B.
inline constexpr std::uint32_t kColumnBlock = 192;

// Splits `items` into the fewest pieces of at most `most` items, and makes their sizes nearly
// equal.
constexpr Tiling even_pieces(std::uint32_t items, std::uint32_t most) {
  return {items, divide_up(items, divide_up(items, most))};
}

// Adjusts `block` to compute part number `part` of a product that is split into `parts` along its
// depth. Every part after the first adds to the partial sums in C, and only the last part clamps.
FloatBlock as_part(FloatBlock block, std::uint32_t part, std::uint32_t parts);

// Computes the product `whole`, of any size, in blocks that fit the cache. The split does not
// change the order of any element's sum.
void multiply_in_blocks(const FloatBlock& whole, const FloatLoops& loops);

constexpr std::uint64_t float_repack_bytes(std::uint32_t n, std::uint32_t k) {
  return std::uint64_t{round_up(std::min(n, kColumnBlock), kWidestPanel)} *
         std::min(k, kDepthBlock) * sizeof(float);
}

// Returns whether to repack B at run time, for a product with `m` rows and `n` columns. Repacking
// costs an extra pass over B, which is only worthwhile if A has enough rows to reuse the result.
constexpr bool is_worth_repacking(std::uint32_t m, std::uint32_t n, const Layout& b) {
  return n >= 4 && m >= (b.width == 1 ? 8 : 16);
}

// Returns the scratch that any SIMD variant needs to stage (copy and possibly widen) rows of an `m`
// x `k` int8 matrix A. It holds as many rows as fit in 16 KiB of first-level cache, but at least 8
// and at most `m`.
constexpr std::uint64_t int8_strip_bytes(std::uint32_t m, std::uint32_t k) {
  const std::uint64_t row_bytes = 2 * round_up<std::uint64_t>(k, 4);
  return round_up(
      row_bytes * std::min<std::uint64_t>(m, std::max<std::uint64_t>(16384 / row_bytes, 8)),
      kAlignment);
}

// Returns the scratch needed to repack one block of columns of a `k` x `n` int8 matrix B. It holds
// an int32 bias for each column, followed by the packed weights.
constexpr std::uint64_t int8_repack_bytes(std::uint32_t n, std::uint32_t k) {
  return std::uint64_t{round_up(std::min(n, kColumnBlock), kWidestPanel)} *
         (sizeof(std::int32_t) + round_up(k, 4));
}

}  // namespace ingot::kernels::matmul
