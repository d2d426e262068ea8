// Checks that a graph is well formed. `Graph::add` trusts its arguments, so only this check catches
// a pass that gives a node the wrong type.
#pragma once

#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {

// Throws `std::logic_error`, naming the first malformed node. `stage` is the pass or stage that
// last changed the graph, and appears in the message.
void check_graph(const Graph& graph, std::string_view stage);

}  // namespace ingot
