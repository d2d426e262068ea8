// A broadcast that is never folded, which keeps a constant small in flash.
#pragma once

#include <string_view>
#include "compiler/ir/graph.h"

namespace ingot {

namespace op {

// Repeats its input along the axes on which that has an extent of 1. Both have the same rank.
struct Repeat {
  static constexpr std::string_view kName = "repeat";
  static bool has_valid_type(const Node& node);
  static void lower(Lowering& to, const Node& node);
  static bool is_worth_folding(const Node& /*node*/) { return false; }
  bool operator==(const Repeat&) const = default;
};

}  // namespace op

// Returns the constant `x`, from which the caller will compute a table of `elements` elements. If
// that is many, the result is not a constant, so that each run computes the table instead of
// storing it in the plan.
Value unfolded(Value x, std::int64_t elements);

}  // namespace ingot
