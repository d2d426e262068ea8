// Pairwise coupling, with which a support vector classifier gets its class probabilities.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// From the chances of each pair of classes, [rows, pairs], to those of each class.
struct Couple {
  static constexpr std::string_view kName = "couple";
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Couple&) const = default;
};

}  // namespace op

}  // namespace ingot
