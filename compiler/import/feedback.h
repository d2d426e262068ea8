// Implements --state, which feeds an output of the model back to an input in the next run.
#pragma once

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

namespace ingot {

// Returns the options with which to import the model. If --output selects the outputs, the tensors
// that --state feeds back are added to that selection so that the graph keeps them.
ImportOptions keeping_fed_outputs(ImportOptions options);

// Turns each input and output pair in `options.states` into a state of the imported `graph`, and
// removes the pair from the graph's inputs and outputs.
void feed_outputs_back(const ImportOptions& options, Graph& graph);

}  // namespace ingot
