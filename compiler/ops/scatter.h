// Writes updates into a copy of a table at their indices.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Inputs: table, indices, updates. Each update indexes `depth` axes of the table from `axis` on.
struct Scatter {
  std::size_t axis = 0;
  std::size_t depth = 1;
  bool per_element = false;
  bool wraps = true;
  // How an update joins the element that is there.
  Function combine = {"replace", Precision::kMoves};

  static constexpr std::string_view kName = "scatter";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool note_use(const Node& node, std::size_t input, InputUse& use) const;
  bool operator==(const Scatter&) const = default;
};

}  // namespace op

// The counterparts of `gather_nd` and `gather_elements`: a copy of the table with the updates in
// the places that they would read. `combine` is null to replace, or fn::kAdd, kMul, kMin or kMax.
Value scatter_nd(Value table, Value indices, Value updates, const Function* combine = nullptr,
                 bool wraps = true);

Value scatter_elements(Value table, Value indices, Value updates, std::int64_t axis,
                       const Function* combine = nullptr);

}  // namespace ingot
