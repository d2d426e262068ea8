#pragma once

#include "compiler/ir/graph.h"
#include "compiler/program/program.h"
#include "host/target.h"

namespace ingot {

// The steps that compute the graph, with weights packed for the target.
Program lower(const Graph& graph, const Target& target, const LowerOptions& options = {});

}  // namespace ingot
