// Brings a float graph into the form that the rest of the quantiser expects.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::quant {

// Afterwards the channels are last, each normalisation is folded into the layer before it, each
// clamp is a node of its own, and whatever has an integer form is made of operations that have one.
void prepare(Graph& graph);

}  // namespace ingot::quant
