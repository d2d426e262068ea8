// Proves that a graph computes each row of a batch on its own, and every row in the same way.
//
// A value "has rows" with a stride s if its element i, counted in row-major order, depends on row
// (i / s) % rows alone. A reshape keeps the stride, so rows may be merged with other axes, as in
// [rows * heads, time, width]. Any other operation passes them on if the axis that holds them is
// one of its parallel axes. An operand without rows must then be the same for each row: a bias is,
// and a table of position encodings is not.
//
// The proof is conservative: what it cannot follow counts as mixing the rows.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

class RowTrace {
 public:
  // `row_axes` has the inputs that hold the rows, and the axis of each. Its extent is `rows`, which
  // is at least two. The other inputs are shared by all rows.
  RowTrace(const Graph& graph, std::int64_t rows, const std::map<Value, std::size_t>& row_axes);

  // The first node that spoils an output or a next state, or null. With `outputs_need_rows_first`,
  // an output whose rows are not its first axis counts too.
  Value find_mixer(bool outputs_need_rows_first);

  // Each pair is a node that has rows, and a constant that it applies to every row alike.
  const std::vector<std::pair<Value, Value>>& constant_uses() const { return constant_uses_; }

 private:
  // Both members are empty for a value that depends on no row.
  struct Rows {
    std::int64_t stride = 0;
    Value mixer = nullptr;
  };
  // The axis that holds the rows, and the positions on it from one row to the next.
  struct Place {
    std::size_t axis;
    std::int64_t step;
  };

  std::optional<Place> place_of(Value value, std::int64_t stride) const;
  Rows trace(Value node);
  // These return the stride of the node's rows, or zero if they cannot follow them.
  std::int64_t through_parallel_axis(Value node, std::size_t input);
  std::int64_t through_coordinates(Value node, std::size_t axis, std::size_t depth);
  std::int64_t through_bags(Value node);

  // Whether the value has rows of this stride, or has none and is the same for each row.
  bool suits(Value value, std::int64_t stride);
  bool repeats(Value shared, std::int64_t stride);
  bool bytes_repeat(const Bytes& bytes, Value value, std::int64_t stride) const;

  const Graph& graph_;
  std::int64_t rows_;
  std::vector<Rows> found_;  // For each node, by its id.
  std::set<std::pair<Value, std::int64_t>> known_to_repeat_;
  std::vector<std::pair<Value, Value>> constant_uses_;
};

}  // namespace ingot
