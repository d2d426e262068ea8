// Prints a graph as text, for `ingot compile --print-after` and for tests.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace ingot {

// Returns one line for each live node, followed by one for each output and each state. For example:
//
//   %2 = matmul(%0, %1) b_is_transposed -> float32 [1, 10]  "dense"
std::string to_string(const Graph& graph);

}  // namespace ingot
