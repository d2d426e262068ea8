// Proves that a graph computes each row of a batch independently, and every row in the same way.
//
// A value "has rows" with stride s if its element i, counted in row-major order, depends only on
// row (i / s) % rows. A reshape keeps the stride, so rows may be merged with other axes, as in
// [rows * heads, time, width]. Any other operation passes the rows on if the axis that holds them
// is one of its parallel axes (see compiler/ir/parallel_axes.h). An operand without rows must then
// be the same for every row. A bias meets this condition, and a table of position encodings does
// not.
//
// The proof is conservative. A node that it cannot follow counts as mixing the rows, and is called
// a "mixer".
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
  // `row_axes` maps each input that holds the rows to the axis that holds them. That axis has the
  // extent `rows`, which is at least two. All other inputs are shared by every row.
  RowTrace(const Graph& graph, std::int64_t rows, const std::map<Value, std::size_t>& row_axes);

  // Returns the first node that mixes the rows on the way to an output or to a state's next value,
  // or null if there is none. If `outputs_need_rows_first` is set, an output that does not have the
  // rows on its first axis is also returned as a mixer.
  Value find_mixer(bool outputs_need_rows_first);

  // Returns pairs of a node that has rows and a constant operand that the node applies identically
  // to every row.
  const std::vector<std::pair<Value, Value>>& constant_uses() const { return constant_uses_; }

 private:
  // How a value depends on the rows: either it has rows with `stride`, or the node `mixer` has
  // mixed them. Both members keep their defaults if the value depends on no row.
  struct Rows {
    std::int64_t stride = 0;
    Value mixer = nullptr;
  };
  // Where a value holds the rows: on `axis`, with `step` positions from one row to the next.
  struct Place {
    std::size_t axis;
    std::int64_t step;
  };

  std::optional<Place> place_of(Value value, std::int64_t stride) const;
  Rows trace(Value node);
  // Each `through_` function returns the stride of the rows in the result of `node`, or zero if it
  // cannot follow the rows through `node`.
  std::int64_t through_parallel_axis(Value node, std::size_t input);
  std::int64_t through_coordinates(Value node, std::size_t axis, std::size_t depth);
  std::int64_t through_bags(Value node);

  // Returns whether `value` either has rows with this `stride`, or depends on no row and is
  // identical for every row.
  bool suits(Value value, std::int64_t stride);
  bool repeats(Value shared, std::int64_t stride);
  bool bytes_repeat(const Bytes& bytes, Value value, std::int64_t stride) const;

  const Graph& graph_;
  std::int64_t rows_;
  std::vector<Rows> found_;  // Indexed by node id.
  std::set<std::pair<Value, std::int64_t>> known_to_repeat_;
  std::vector<std::pair<Value, Value>> constant_uses_;
};

}  // namespace ingot
