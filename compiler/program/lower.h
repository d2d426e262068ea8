// Lowering, which turns a graph into a program of kernel calls.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/program/program.h"
#include "host/target.h"

namespace ingot {

// Returns the program of steps that computes `graph`, with the weights packed for `target`.
Program lower(const Graph& graph, const Target& target, const LowerOptions& options = {});

}  // namespace ingot
