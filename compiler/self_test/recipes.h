// Proposes values for the inputs of a step's probe. A fill says how to generate the values of one
// operand, and a recipe is the list of fills for one probe.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "compiler/program/program.h"
#include "compiler/self_test/sample.h"
#include "format/plan_generated.h"
#include "runtime/test_input.h"

namespace ingot {

// Describes how a probe fills one operand. Unlike the plan's `fb::Fill`, it owns its `values`
// instead of pointing into the self-test's shared array.
struct OperandFill {
  std::uint8_t operand = 0;
  Type type = Type::kUint8;
  fb::Pattern pattern = fb::Pattern::Range;
  ValueRange range;
  Bytes values;

  // Returns this fill as an `fb::Fill`, given that `values` is stored at byte `offset` of the
  // shared array of values.
  fb::Fill placed_at(std::size_t offset) const;
  auto operator<=>(const OperandFill&) const = default;
};
using Recipe = std::vector<OperandFill>;

// The set of a step's operands that a probe must fill. Bit i is input i, and bit kOutputOperand is
// the output.
using Unknowns = std::bitset<kMaxInputs + 1>;
inline constexpr std::size_t kOutputOperand = kMaxInputs;

struct Recipes {
  // Recipes with values of several magnitudes. One of them should drive the step's results to both
  // ends of its clamp.
  std::vector<Recipe> preferred;
  // Recipes for a step that fails or gives NaN on all the preferred ones. Each is closer than the
  // last to the values that the step's inputs had in the rehearsal.
  std::vector<Recipe> fallbacks;
};
Recipes propose_recipes(const Program& program, const Step& step, std::span<const Sample> samples,
                        Unknowns unknowns);

// Returns up to two recipes with values that are rare in random data but common in real data:
//
// - For a step that compares, the first has ties, and the second adds NaN and infinities.
// - For a step that takes indices, the first has the table's first, middle and last rows, and the
//   second has negative indices, which count from the table's end.
// - For any other step on floats, the first has runs of zeros, and the second has huge values.
std::vector<Recipe> propose_edge_recipes(const Program& program, const Step& step,
                                         std::span<const Sample> samples, Unknowns unknowns);

}  // namespace ingot
