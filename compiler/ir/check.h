// Checks that a graph is well formed. `Graph::add` trusts its arguments, so this is what catches a
// pass that gives a node the wrong type.
#pragma once

#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {

// Throws `std::logic_error` with the first faulty node. `stage` names what last changed the graph.
void check_graph(const Graph& graph, std::string_view stage);

}  // namespace ingot
