// Offsets for blocks of memory whose lifetimes are known.
#pragma once

#include <cstddef>
#include <vector>

namespace ingot {

// From moment `first` to moment `last`, a block needs its bytes from `begin` to before `end`.
struct Phase {
  std::size_t first;
  std::size_t last;
  std::size_t begin;
  std::size_t end;
};

// A tensor that is written or consumed a band at a time has many phases, so another can grow into
// the room that it leaves.
struct Block {
  std::vector<Phase> phases;  // At least one; in order, and one at a time.
  std::size_t alignment;
};

struct Packed {
  std::vector<std::size_t> offsets;
  std::size_t bytes = 0;
};

// Bytes that are needed together do not overlap. The best packing is NP-hard to find, so this
// places the blocks greedily in several orders, and then varies the best order for a bounded time.
// It stops as soon as it is within `goal`.
Packed pack_blocks(const std::vector<Block>& blocks, std::size_t goal);

}  // namespace ingot
