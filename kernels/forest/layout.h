// What the compiler and the kernel agree on, beside forest.fbs.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/math/key.h"

namespace ingot::kernels::forest {

inline constexpr std::uint32_t kGroveTrees = 8;
inline constexpr std::uint32_t kWide = UINT32_MAX;

constexpr std::uint32_t rank_of_key(std::int32_t key) {
  return static_cast<std::uint32_t>(key) + 0x8000'0000;
}
constexpr std::uint32_t column_of(std::uint32_t feature, bool nan_goes_high) {
  return 2 * feature + (nan_goes_high ? 2 : 1);
}

// With scratch, a block of rows is ranked once and passes through one grove after another, so each
// grove is fetched into the cache once a block. A row has its sums, and then a rank for each
// column.
constexpr std::uint64_t scratch_row_bytes(std::uint32_t features, std::uint32_t targets) {
  return 8 * (std::uint64_t{targets} + features + 1);
}
constexpr std::uint32_t block_rows(std::uint32_t features, std::uint32_t targets) {
  constexpr std::uint64_t kBlockBytes = 128 * 1024;
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(kBlockBytes / scratch_row_bytes(features, targets), 1, 512));
}

}  // namespace ingot::kernels::forest
