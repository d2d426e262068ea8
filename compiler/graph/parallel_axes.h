// The axes along which an operation computes each position on its own, and all in the same way.
#pragma once

#include <optional>
#include <vector>

#include "compiler/graph/graph.h"

namespace ingot {

// An entry for each of a node's inputs.
using InputAxes = std::vector<std::optional<std::size_t>>;

// Present if position i on this axis of the result is one fixed function of position i on an axis
// of some inputs, and of the whole of the others. The entries are those axes, and are absent for
// the other inputs. Positions count modulo `period`, which divides the axis's extent, so a slice or
// a concatenation may drop or add whole periods.
//
// For a product of [m, k] and [k, n], axis 0 gives {0, absent} and axis 1 gives {absent, 1}. The
// axis of a softmax gives nothing. So does every axis of a view, which has no fixed axes, and of an
// operation that is not listed here.
std::optional<InputAxes> parallel_input_axes(const Node& node, std::size_t axis,
                                             std::int64_t period);

}  // namespace ingot
