// Implements --integer-io, which removes the quantisation of a model's float inputs and the
// dequantisation of its outputs.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Makes input number `input` quantised, and returns true, if all that the model does with its
// floats is to rearrange and quantise them. Earlier values of the graph are then invalid.
bool make_input_integer(Graph& graph, std::size_t input);

// Does that for every input, and the same for every output. Each float32 that has to stay gets a
// note. Throws if the model has no integer end at all.
void make_ends_integer(Graph& graph);

}  // namespace ingot
