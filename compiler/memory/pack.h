// Offsets for blocks of memory whose lifetimes are known.
#pragma once

#include <cstddef>
#include <vector>

namespace ingot {

struct Block {
  std::size_t bytes;
  std::size_t alignment;
  // The first and last moments at which it holds something.
  std::size_t first;
  std::size_t last;
};

struct Packed {
  std::vector<std::size_t> offsets;
  std::size_t bytes = 0;
};

// The most bytes that are live at once, which no packing can go under.
std::size_t peak_live_bytes(const std::vector<Block>& blocks);

// Blocks that are live together do not overlap. The best packing is NP-hard to find, so this places
// the blocks greedily in several orders and keeps the smallest result.
Packed pack_blocks(const std::vector<Block>& blocks);

}  // namespace ingot
