// Finds which outputs of a model are quantised, and the size of their quantisation steps.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::tools {

// Returns the quantisation step (the gap between neighbouring representable values) of each element
// of `output`, in row-major order. The step is 1 for a quantised integer, and the scale for a float
// that comes directly from a dequantisation. The result is empty for any other output, such as a
// label or an index.
std::vector<double> step_sizes(Value output);

}  // namespace ingot::tools
