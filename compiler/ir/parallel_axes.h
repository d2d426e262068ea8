// Asks an operation along which axes it computes each position on its own, and all in the same way.
//
// Axis a of a result is parallel if position i on it is one fixed function of position i on an axis
// of some inputs, and of the whole of the other inputs. `Op::parallel_axes` then lists those input
// axes. For a product of [m, k] and [k, n], axis 0 gives {0, none} and axis 1 gives {none, 1}. The
// axis of a softmax is not parallel. Neither is any axis of a view, which has no fixed axes.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace ingot {

// The axis that the question is about, with the usual answers.
class ResultAxis {
 public:
  const Node& node;
  std::size_t axis;
  // Positions count modulo this, which divides the axis's extent. So a slice or a concatenation may
  // drop or add whole periods, and the axis is still parallel.
  std::int64_t period;

  bool is_last() const { return axis + 1 == node.rank(); }
  bool keeps_extent() const { return node.inputs[0]->shape()[axis] == node.shape()[axis]; }
  bool has_whole_periods() const;
  // If `is_parallel`, the answer is that the first `count` inputs have the axis where the result
  // has it.
  std::optional<InputAxes> same_axis_if(bool is_parallel, std::size_t count = 1) const;
  // The answer for inputs whose last axes line up with the result's, as in NumPy's broadcasting.
  InputAxes broadcasting() const;
};

}  // namespace ingot
