// The constants and formulas that the compiler and the forest kernel share, in addition to the
// schema in forest.fbs.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/math/key.h"

namespace ingot::kernels::forest {

// The number of trees in a grove, which is a group of trees that are walked together.
inline constexpr std::uint32_t kGroveTrees = 8;
// The `Grove::target` of a wide grove, in which each leaf has a value for every target.
inline constexpr std::uint32_t kWide = UINT32_MAX;

constexpr std::uint32_t rank_of_key(std::int32_t key) {
  return static_cast<std::uint32_t>(key) + 0x8000'0000;
}
constexpr std::uint32_t column_of(std::uint32_t feature, bool nan_goes_high) {
  return 2 * feature + (nan_goes_high ? 2 : 1);
}

// Returns the scratch bytes that one input row needs: a float64 sum for each target and a 32-bit
// rank for each column. With scratch, the kernel computes the ranks for a block of rows once, and
// then runs the whole block through each grove in turn. Each grove is therefore fetched into the
// cache only once per block.
constexpr std::uint64_t scratch_row_bytes(std::uint32_t features, std::uint32_t targets) {
  return 8 * (std::uint64_t{targets} + features + 1);
}
constexpr std::uint32_t block_rows(std::uint32_t features, std::uint32_t targets) {
  constexpr std::uint64_t kBlockBytes = 128 * 1024;
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(kBlockBytes / scratch_row_bytes(features, targets), 1, 512));
}

}  // namespace ingot::kernels::forest
