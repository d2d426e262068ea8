// Finds which outputs of a model are quantised, and how large their steps are.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::tools {

// The difference between two neighbouring values of each element, in row-major order: one for a
// quantised integer, and the scale for a float that comes straight from a dequantisation. It is
// empty for any other output, such as a label or an index.
std::vector<double> step_sizes(Value output);

}  // namespace ingot::tools
