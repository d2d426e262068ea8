// Scatter, which copies a table and writes updates into the copy at given indices.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Gives a copy of a table with some entries updated. Inputs: the table, int64 indices, and updates.
// Each update uses `depth` coordinates to index the table's axes from `axis` onwards. `per_element`
// and `wraps` mean the same as in `op::Gather`. An optional fourth input is a gather with the same
// indices, which fails first if they are bad.
struct Scatter {
  std::size_t axis = 0;
  std::size_t depth = 1;
  bool per_element = false;
  bool wraps = true;
  // How an update is combined with the element that is already in the table.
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

// Returns a copy of `table` with `updates` written to the positions that `gather_nd` would read.
// `combine` is null to overwrite the old elements, or fn::kAdd, kMul, kMin or kMax to combine with
// them.
Value scatter_nd(Value table, Value indices, Value updates, const Function* combine = nullptr,
                 bool wraps = true);

// Returns a copy of `table` with `updates` written to the positions that `gather_elements` would
// read. `combine` is as for `scatter_nd`.
Value scatter_elements(Value table, Value indices, Value updates, std::int64_t axis,
                       const Function* combine = nullptr);

}  // namespace ingot
