// State for signals that arrive a piece in each run.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::audio {

// Returns `x` preceded along `axis` by the `count` positions that earlier runs had there. After a
// reset those are zeros.
Value with_history(Value x, std::size_t axis, std::int64_t count, const std::string& name);

// Returns a bool that is false in the first `runs` runs after a reset, and true from then on.
Value true_after(Graph& graph, std::int64_t runs, const std::string& name);

}  // namespace ingot::audio
