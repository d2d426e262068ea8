// The form in which a reduction or a global pooling runs in bands: each band adds to running
// totals.
#pragma once

#include "compiler/program/split.h"
#include "kernels/reduce/accumulate_generated.h"

namespace ingot {

// For a step that reduces the axes of its first input from `first` to before `end`. `params` say
// how; this fills in their sizes.
SharedRows split_reduction(const Node& node, std::size_t first, std::size_t end,
                           fb::AccumulateT params);

}  // namespace ingot
