// Proposes values for the inputs of a step's probe.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "compiler/program/program.h"
#include "compiler/self_test/sample.h"
#include "format/plan_generated.h"
#include "runtime/test_input.h"

namespace ingot {

// An `fb::Fill` that holds its own values.
struct OperandFill {
  std::uint8_t operand = 0;
  Type type = Type::kUint8;
  fb::Pattern pattern = fb::Pattern::Range;
  ValueRange range;
  Bytes values;

  // Its values are at this byte of some others.
  fb::Fill placed_at(std::size_t offset) const;
  auto operator<=>(const OperandFill&) const = default;
};
using Recipe = std::vector<OperandFill>;

// The operands of a step that a probe must fill: its inputs by their positions, and then its
// output.
using Unknowns = std::bitset<kMaxInputs + 1>;
inline constexpr std::size_t kOutputOperand = kMaxInputs;

struct Recipes {
  // Values of several sizes. One of them should reach both ends of the step's clamp.
  std::vector<Recipe> preferred;
  // Ever closer to what the rehearsal saw, for a step that fails on the others or gives NaN.
  std::vector<Recipe> fallbacks;
};
Recipes propose_recipes(const Program& program, const Step& step, std::span<const Sample> samples,
                        Unknowns unknowns);

// Up to two recipes with values that are rare in a random range, and common in real data:
//
// - for a step that compares, ties, and then also NaN and infinities;
// - for a step that takes indices, the ends of its table, and then those counted from the end;
// - for any other step on floats, stretches of zeros, and then huge values.
std::vector<Recipe> propose_edge_recipes(const Program& program, const Step& step,
                                         std::span<const Sample> samples, Unknowns unknowns);

}  // namespace ingot
