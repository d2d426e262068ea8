// Outputs that the user feeds back to inputs as state.
#pragma once

#include "compiler/import/options.h"
#include "compiler/ir/graph.h"

namespace ingot {

// The options with which to import the model: a cut must keep the tensors that are fed back.
ImportOptions keeping_fed_outputs(ImportOptions options);

// Takes the pairs in `options.states` out of an imported graph's inputs and outputs.
void feed_outputs_back(const ImportOptions& options, Graph& graph);

}  // namespace ingot
