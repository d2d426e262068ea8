// The tables in which a family lists its tuned variants.
//
// A row states the features that a variant needs, the packing that it reads, the steps that it
// cannot take and the scratch that it wants. Three parties ask the same table, so they cannot
// disagree: lowering packs the weights and reserves the scratch, the kernel decides whether to run
// the variant, and `ingot inspect` reports the steps that will fall back to the portable code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/layout/packing.h"
#include "kernels/simd/cortex_m_isa.h"
#include "kernels/simd/features.h"

namespace ingot {

// Why a step runs portable code. tools/report/tuning.cpp has a sentence for each.
enum class Obstacle : std::uint8_t {
  kNone,
  kNoVariant,
  kPacking,
  kScratch,
  kZeroPoint,
  kWideResult,
  kFewChannels,
  kMultiplier,
  kLargeWindow,
  kBroadcast,
  kRounding,
  kRequantization,
};

// The order of weights that a variant reads; see kernels/layout/packing.fbs. The default is a plain
// column after a plain column.
struct Packing {
  std::uint8_t width = 1;
  std::uint8_t depth_log2 = 0;
  // The size of an int8 input once the variant has copied it to scratch.
  std::uint8_t staged_bytes = 1;
  // Whether each row of a convolution's filter should be padded to a multiple of the depth.
  bool pads_filter_rows = false;
  // Whether the variant can gain from knowing that no weight is -128.
  bool uses_symmetry = false;

  constexpr Layout layout(std::uint32_t rows) const { return {rows, width, depth_log2}; }
  constexpr bool reads(const Layout& b) const {
    return b.width == width && b.depth_log2 == depth_log2;
  }
};

// `Problem` is the family's struct of the facts about a step that its choice depends on. Its static
// function `of(params, scratch_bytes)` finds them in a step of a plan.
template <typename Problem>
struct Variant {
  Features needs = 0;
  Packing packing = {};
  // Null if the variant takes every step.
  Obstacle (*find_obstacle)(Packing packing, const Problem& problem) = nullptr;
  // The scratch that it wants for a band of so many rows of the problem. Null if it wants none.
  std::uint64_t (*wanted_scratch)(Packing packing, const Problem& problem,
                                  std::uint32_t rows) = nullptr;

  constexpr Obstacle obstacle(const Problem& problem) const {
    return find_obstacle != nullptr ? find_obstacle(packing, problem) : Obstacle::kNone;
  }
  constexpr std::uint64_t scratch_bytes(const Problem& problem, std::uint32_t rows) const {
    return wanted_scratch != nullptr ? wanted_scratch(packing, problem, rows) : 0;
  }
};

// The rows that need more features come first.
template <typename Problem, std::size_t kRows>
using Variants = std::array<Variant<Problem>, kRows>;

// The first row that a processor with these features can run, or `kRows` if there is none.
template <typename Problem, std::size_t kRows>
constexpr std::size_t find_variant(const Variants<Problem, kRows>& table, Features features) {
  std::size_t row = 0;
  while (row != kRows && (table[row].needs & ~features) != 0) ++row;
  return row;
}

// Whether this instruction set has a variant that takes the step.
template <typename Problem, std::size_t kRows>
constexpr bool variant_takes(const Variants<Problem, kRows>& table, Isa isa,
                             const Problem& problem) {
  const std::size_t row = find_variant(table, features_of(isa));
  return row != kRows && table[row].obstacle(problem) == Obstacle::kNone;
}

// The same for the Cortex-M that is being built for. The row is found at compile time, so the table
// takes no flash.
template <const auto& kTable, typename Problem>
[[gnu::always_inline]] inline bool core_variant_takes([[maybe_unused]] const Problem& problem) {
  constexpr std::size_t kRow = find_variant(kTable, features_of(cortex_m::kIsa));
  if constexpr (kRow == kTable.size()) {
    return false;
  } else {
    constexpr auto kFindObstacle = kTable[kRow].find_obstacle;
    constexpr Packing kPacking = kTable[kRow].packing;
    return kFindObstacle(kPacking, problem) == Obstacle::kNone;
  }
}

// These two tables are for kernels whose choice does not depend on the step. `kSimd` is for one
// that runs its `simd*.cpp` on every application CPU, and `kPortableOnly` for one with no variant
// at all.
struct AnyStep {
  static AnyStep of(const auto& /*params*/, std::size_t /*scratch_bytes*/) { return {}; }
};
inline constexpr Variants<AnyStep, 2> kSimd{{{feature::kSse2}, {feature::kNeon}}};
inline constexpr Variants<AnyStep, 0> kPortableOnly{};

}  // namespace ingot
