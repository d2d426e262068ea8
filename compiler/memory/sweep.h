#pragma once

#include "compiler/memory/pack.h"

namespace ingot {

// For when thousands of blocks are live at once, too many to search. Each has all of its size from
// its first moment to its last, in the smallest gap that is free when it begins.
Packed pack_in_one_sweep(const std::vector<Block>& blocks, const std::vector<std::size_t>& sizes);

}  // namespace ingot
