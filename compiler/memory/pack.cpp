#include "compiler/memory/pack.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>

#include "kernels/common/tiling.h"

namespace ingot {
namespace {

bool meet(const Block& a, const Block& b) { return a.first <= b.last && b.first <= a.last; }

// Puts each block in the lowest gap that it fits. With a `ceiling`, a block goes against that
// instead if it can and the bottom is taken, so that a chain of layers alternates between the two
// ends.
Packed place_in_order(const std::vector<Block>& blocks, const std::vector<std::size_t>& order,
                      std::size_t ceiling) {
  Packed packed{std::vector<std::size_t>(blocks.size())};
  std::vector<std::size_t> by_offset;
  for (const std::size_t index : order) {
    const Block& block = blocks[index];
    std::size_t offset = 0;
    std::size_t top = 0;
    bool has_gap = false;
    for (const std::size_t other : by_offset) {
      if (!meet(block, blocks[other])) continue;
      has_gap = has_gap || offset + block.bytes <= packed.offsets[other];
      top = std::max(top, packed.offsets[other] + blocks[other].bytes);
      if (!has_gap) offset = round_up(top, block.alignment);
    }
    if (offset != 0 && round_up(top, block.alignment) + block.bytes <= ceiling) {
      offset = (ceiling - block.bytes) / block.alignment * block.alignment;
    }
    packed.offsets[index] = offset;
    packed.bytes = std::max(packed.bytes, offset + block.bytes);
    by_offset.insert(std::ranges::upper_bound(by_offset, offset, {},
                                              [&](std::size_t i) { return packed.offsets[i]; }),
                     index);
  }
  return packed;
}

}  // namespace

std::size_t peak_live_bytes(const std::vector<Block>& blocks) {
  std::map<std::size_t, std::size_t> changes;  // Modulo 2^64.
  for (const Block& block : blocks) {
    changes[block.first] += block.bytes;
    changes[block.last + 1] -= block.bytes;
  }
  std::size_t live = 0;
  std::size_t peak = 0;
  for (const auto& [moment, change] : changes) peak = std::max(peak, live += change);
  return peak;
}

Packed pack_blocks(const std::vector<Block>& blocks) {
  const auto sorted_by = [&](auto key) {
    std::vector<std::size_t> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return key(blocks[i]); });
    return order;
  };
  const std::size_t peak = peak_live_bytes(blocks);
  Packed best{.bytes = SIZE_MAX};
  for (const auto& order :
       {sorted_by([](const Block& b) { return b.bytes; }),
        sorted_by([](const Block& b) { return b.bytes * (b.last - b.first + 1); }),
        sorted_by([](const Block& b) { return SIZE_MAX - b.first; }),
        sorted_by([](const Block& b) { return b.last; })}) {
    for (const std::size_t ceiling : {std::size_t{0}, peak}) {
      Packed packed = place_in_order(blocks, order, ceiling);
      if (packed.bytes < best.bytes) best = std::move(packed);
      if (best.bytes == peak) return best;
    }
  }
  return best;
}

}  // namespace ingot
