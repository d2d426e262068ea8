// The tables in which a kernel family lists its variants, which are the implementations that are
// tuned for an instruction set.
//
// Each row states the CPU features that a variant needs, the weight packing that it reads, the
// steps that it cannot run and the scratch that it wants. Three users consult the same table, so
// they cannot disagree. Lowering packs the weights and reserves the scratch, the kernel decides
// whether to run the variant, and `ingot inspect` reports the steps that will run portable code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/layout/packing.h"
#include "kernels/mcu/isa.h"
#include "kernels/simd/features.h"

namespace ingot {

// The reason why a step runs portable code instead of a tuned variant. tools/report/tuning.cpp has
// a message for each reason.
enum class Obstacle : std::uint8_t {
  kNone,
  kNoVariant,
  kPacking,
  kScratch,
  kLargeWindow,
  kFewChannels,
  kLastBand,
  kLstmExtras,
  kRounding,
};

// The memory layout in which a variant reads its weights; see kernels/layout/packing.fbs. The
// default is column-major.
struct Packing {
  std::uint8_t width = 1;
  std::uint8_t depth_log2 = 0;
  // The size in bytes of each int8 input after the variant has staged it (copied it to scratch). It
  // is 2 if the variant widens its inputs to int16.
  std::uint8_t staged_bytes = 1;
  // Whether each row of a convolution's filter should be padded to a multiple of `1 << depth_log2`
  // weights.
  bool pads_filter_rows = false;
  // Whether the variant can run faster if it knows that no weight is -128.
  bool uses_symmetry = false;
  // The number of rows of inputs that a microcontroller's variant stages at a time.
  std::uint8_t staged_rows = 1;

  constexpr Layout layout(std::uint32_t rows) const { return {rows, width, depth_log2}; }
  constexpr bool reads(const Layout& b) const {
    return b.width == width && b.depth_log2 == depth_log2;
  }
};

// One row of a table of variants. `Problem` is a struct, defined by the family, of the facts about
// a step that decide whether a variant can run it. `Problem::of(params, scratch_bytes)` must
// extract those facts from a step of a plan.
template <typename Problem>
struct Variant {
  Features needs = 0;
  Packing packing = {};
  // Returns why the variant cannot run `problem`, or kNone if it can. The pointer is null if the
  // variant can run every step.
  Obstacle (*find_obstacle)(Packing packing, const Problem& problem) = nullptr;
  // Returns the bytes of scratch that the variant wants in order to compute `rows` rows of
  // `problem` in one step. The pointer is null if the variant needs no scratch.
  std::uint64_t (*wanted_scratch)(Packing packing, const Problem& problem,
                                  std::uint32_t rows) = nullptr;

  constexpr Obstacle obstacle(const Problem& problem) const {
    return find_obstacle != nullptr ? find_obstacle(packing, problem) : Obstacle::kNone;
  }
  constexpr std::uint64_t scratch_bytes(const Problem& problem, std::uint32_t rows) const {
    return wanted_scratch != nullptr ? wanted_scratch(packing, problem, rows) : 0;
  }
};

// A family's table of variants. The first row that a processor supports is chosen, so rows that
// need more features must come first.
template <typename Problem, std::size_t kRows>
using Variants = std::array<Variant<Problem>, kRows>;

// Returns a table whose one rule holds for every application CPU and every microcontroller.
template <typename Problem>
constexpr Variants<Problem, 3> on_every_processor(
    decltype(Variant<Problem>::find_obstacle) find_obstacle,
    decltype(Variant<Problem>::wanted_scratch) wanted_scratch = nullptr) {
  return {{{feature::kSse2, {}, find_obstacle, wanted_scratch},
           {feature::kNeon, {}, find_obstacle, wanted_scratch},
           {feature::kMcu, {}, find_obstacle, wanted_scratch}}};
}

// Returns the index of the first row of `table` that a processor with `features` can run, or
// `kRows` if there is none.
template <typename Problem, std::size_t kRows>
constexpr std::size_t find_variant(const Variants<Problem, kRows>& table, Features features) {
  std::size_t row = 0;
  while (row != kRows && (table[row].needs & ~features) != 0) ++row;
  return row;
}

// Returns whether `table` has a variant for `isa` that can run the step that `problem` describes.
template <typename Problem, std::size_t kRows>
constexpr bool variant_takes(const Variants<Problem, kRows>& table, Isa isa,
                             const Problem& problem) {
  const std::size_t row = find_variant(table, features_of(isa));
  return row != kRows && table[row].obstacle(problem) == Obstacle::kNone;
}

// Returns whether `kTable` has a variant that can run `problem` on the microcontroller of this
// build. The row is found at compile time, so the table itself takes no flash.
template <const auto& kTable, typename Problem>
[[gnu::always_inline]] inline bool mcu_variant_takes([[maybe_unused]] const Problem& problem) {
  constexpr std::size_t kRow = find_variant(kTable, features_of(mcu::kIsa));
  if constexpr (kRow == kTable.size()) {
    return false;
  } else {
    constexpr auto kFindObstacle = kTable[kRow].find_obstacle;
    constexpr Packing kPacking = kTable[kRow].packing;
    return kFindObstacle(kPacking, problem) == Obstacle::kNone;
  }
}

// The `Problem` type for kernels whose choice of variant does not depend on the step. Of its
// tables, `kSimd` is for a kernel that runs its `simd*.cpp` on every application CPU, `kSimdAndMcu`
// for one that also runs its `mcu*.cpp` on every microcontroller, `kSimdAndDsp` for one that does
// so only with DSP or Helium, and `kPortableOnly` for one with neither.
struct AnyStep {
  static AnyStep of(const auto& /*params*/, std::size_t /*scratch_bytes*/) { return {}; }
};
inline constexpr Variants<AnyStep, 2> kSimd{{{feature::kSse2}, {feature::kNeon}}};
inline constexpr Variants<AnyStep, 3> kSimdAndMcu{{kSimd[0], kSimd[1], {feature::kMcu}}};
inline constexpr Variants<AnyStep, 4> kSimdAndDsp{
    {kSimd[0], kSimd[1], {feature::kDsp}, {feature::kHelium}}};
inline constexpr Variants<AnyStep, 0> kPortableOnly{};

}  // namespace ingot
