// Lets a reduction or a global pooling run in bands of rows, so that its whole input need not be in
// memory at once. Each band adds its rows to running totals.
#pragma once

#include "compiler/program/split.h"
#include "kernels/reduce/accumulate_generated.h"

namespace ingot {

// Returns the split into bands for a step that reduces the axes [first, end) of the node's first
// input, or null if it cannot be split. `params` describes the reduction, and this function fills
// in its sizes.
SharedRows split_reduction(const Node& node, std::size_t first, std::size_t end,
                           fb::AccumulateT params);

}  // namespace ingot
