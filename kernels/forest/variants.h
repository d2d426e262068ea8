// Describes the forest kernel's tuned variant, which uses scratch to run a block of rows through
// the trees together.
#pragma once

#include "kernels/entry/variant.h"
#include "kernels/forest/forest_generated.h"
#include "kernels/forest/layout.h"

namespace ingot::kernels::forest {

struct Problem {
  std::uint32_t rows;
  std::uint32_t features;
  std::uint32_t targets;
  std::size_t scratch_bytes = 0;

  static Problem of(const fb::Forest& p, std::size_t scratch_bytes) {
    return {p.rows(), p.features(), p.bases()->size(), scratch_bytes};
  }
};

constexpr std::uint64_t block_scratch(Packing /*packing*/, const Problem& p, std::uint32_t rows) {
  return std::min(rows, block_rows(p.features, p.targets)) *
         scratch_row_bytes(p.features, p.targets);
}
constexpr Obstacle block_obstacle(Packing packing, const Problem& p) {
  return p.scratch_bytes >= block_scratch(packing, p, p.rows) ? Obstacle::kNone
                                                              : Obstacle::kScratch;
}

inline constexpr Variants<Problem, 2> kVariants{{
    {feature::kSse2, {}, block_obstacle, block_scratch},
    {feature::kNeon, {}, block_obstacle, block_scratch},
}};

}  // namespace ingot::kernels::forest
