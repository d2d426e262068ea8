// Equalises the ranges of channels across layers, which leaves the model's function as it was.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/quantize/options.h"

namespace ingot::quant {

void equalize(Graph& graph, const QuantizeOptions& options);

}  // namespace ingot::quant
