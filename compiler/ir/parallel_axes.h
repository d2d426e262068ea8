// Parallel axes: the axes along which an operation computes every position independently and in the
// same way, as along a batch axis.
//
// An axis of a result is parallel if its position i is one fixed function of position i along an
// axis of some inputs, and of the whole of the other inputs. `Op::Interface::parallel_axes` then
// lists those input axes. For a product of [m, k] and [k, n], axis 0 gives {0, none} and axis 1
// gives {none, 1}. The axis of a softmax is not parallel. No axis of a view is reported as parallel
// either, because a view's axes have no fixed match among its input's.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace ingot {

// The axis of a node's result that `parallel_axes` is asked about, with helpers that build the
// common answers.
class ResultAxis {
 public:
  const Node& node;
  std::size_t axis;
  // Positions along the axis are compared modulo `period`, which divides the axis's extent. A slice
  // or a concatenation may therefore drop or add whole periods and leave the axis parallel.
  std::int64_t period;

  bool is_last() const { return axis + 1 == node.rank(); }
  bool keeps_extent() const { return node.inputs[0]->shape()[axis] == node.shape()[axis]; }
  bool has_whole_periods() const;
  // If `is_parallel`, returns the answer in which the first `count` inputs use the same axis number
  // as the result, and the other inputs have none. Otherwise returns no answer.
  std::optional<InputAxes> same_axis_if(bool is_parallel, std::size_t count = 1) const;
  // Returns the answer for inputs that broadcast as in NumPy, where trailing axes line up. An input
  // that is broadcast along the axis gets none.
  InputAxes broadcasting() const;
};

}  // namespace ingot
