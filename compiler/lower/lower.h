#pragma once

#include "compiler/graph/graph.h"
#include "compiler/lower/program.h"
#include "compiler/target.h"

namespace ingot {

// The steps that compute the graph, with weights packed for the target.
Program lower(const Graph& graph, const Target& target, const LowerOptions& options = {});

}  // namespace ingot
