// Packing: assigns offsets in the arena to blocks of memory whose lifetimes are known.
#pragma once

#include <cstddef>
#include <vector>

namespace ingot {

// One period of a block's lifetime. From moment `first` to moment `last` inclusive, the block needs
// its bytes from `begin` to before `end`. lifetimes.h defines moments.
struct Phase {
  std::size_t first;
  std::size_t last;
  std::size_t begin;
  std::size_t end;
};

// A buffer that needs an offset. A tensor that is written or consumed a band at a time has many
// phases, which lets one tensor grow into the memory that another has released.
struct Block {
  std::vector<Phase> phases;  // At least one, sorted by time, and not overlapping in time.
  std::size_t alignment;
};

struct Packed {
  std::vector<std::size_t> offsets;
  std::size_t bytes = 0;
};

// Returns an offset for each block, such that bytes that are live in the same moment never overlap.
// Finding the smallest packing is NP-hard. So this function places the blocks greedily in several
// orders, and then varies the best order for a bounded time. It stops as soon as a packing needs at
// most `goal` bytes, and otherwise returns the smallest that it found.
Packed pack_blocks(const std::vector<Block>& blocks, std::size_t goal);

}  // namespace ingot
