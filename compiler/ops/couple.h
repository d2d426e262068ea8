// Pairwise coupling, which gives a support vector classifier its class probabilities. It has no
// builder, so importers add the node directly.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Converts pairwise probabilities to class probabilities. The input is float32 [rows, pairs], with
// the probability that class i beats class j for each i < j. The result is [rows, classes].
struct Couple {
  static constexpr std::string_view kName = "couple";
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Couple&) const = default;
};

}  // namespace op

}  // namespace ingot
