// Prints a graph as text, for `ingot compile --print-after` and for tests.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace ingot {

// Gives a line for each live node, and then for each output and state:
//
//   %2 = matmul(%0, %1) b_is_transposed -> float32 [1, 10]  "dense"
std::string to_string(const Graph& graph);

}  // namespace ingot
