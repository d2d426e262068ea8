// A quick packer, for programs with too many live blocks for the search in pack.cpp.
#pragma once

#include "compiler/memory/pack.h"

namespace ingot {

// Packs the blocks in one pass through time, without any search. Block i occupies all `sizes[i]`
// bytes from its first moment to its last, whatever its phases say. Each block takes the smallest
// gap that is large enough when its lifetime begins.
Packed pack_in_one_sweep(const std::vector<Block>& blocks, const std::vector<std::size_t>& sizes);

}  // namespace ingot
