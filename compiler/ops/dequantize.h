// A dequantisation that is kept as a marker until `use_integer_kernels` has run.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// The real numbers that its quantised input stands for. It is provisional: never folded or lowered,
// so that `use_integer_kernels` still finds the integers.
struct Dequantize {
  static constexpr std::string_view kName = "dequantize";
  bool has_valid_type(const Node& node) const;
  bool is_worth_folding(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Dequantize&) const = default;
};

}  // namespace op

// Adds that marker for the quantisation that `x` carries.
Value mark_dequantized(Value x);

}  // namespace ingot
