// A placeholder for a dequantisation, which stays in the graph until `use_integer_kernels` has run.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Converts its quantised input to the float32 numbers that it represents. The node is never folded
// or lowered, so that `use_integer_kernels` can still find the integers behind it. That pass then
// replaces any such node that is left with elementwise arithmetic.
struct Dequantize {
  static constexpr std::string_view kName = "dequantize";
  bool has_valid_type(const Node& node) const;
  bool is_worth_folding(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Dequantize&) const = default;
};

}  // namespace op

// Adds an `op::Dequantize` placeholder for `x`, which must have quantisation in its type.
Value mark_dequantized(Value x);

}  // namespace ingot
