// An ensemble of decision trees, such as a random forest or a boosted model. It has no builder, so
// importers add the node directly.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/ops/tree.h"

namespace ingot {
namespace op {

// Maps float32 features [rows, features] to scores [rows, targets]. Each score is the target's
// entry in `bases`, plus the values for that target in the leaves that the row reaches.
struct Forest {
  std::vector<Tree> trees;
  std::vector<float> bases;

  static constexpr std::string_view kName = "forest";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::size_t table_entries() const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Forest&) const = default;
};

}  // namespace op

}  // namespace ingot
