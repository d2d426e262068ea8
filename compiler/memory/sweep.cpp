// Packs blocks in one sweep through time, as a best-fit allocator would. A block is allocated in
// its first moment and freed after its last. For example:
//
//   moment   event                 free gaps afterwards
//   0        A (64 bytes) at 0     [64, ...)
//   0        B (16 bytes) at 64    [80, ...)
//   0        C (32 bytes) at 80    [112, ...)
//   0        D (16 bytes) at 112   [128, ...)
//   2        A and C are freed     [0, 64)  [80, 112)  [128, ...)
//   2        E (32 bytes) at 80    [0, 64)  [128, ...)
//   2        F (48 bytes) at 0     [48, 64)  [128, ...)
//
// E takes the smallest gap that fits, which leaves the larger gap for F. The arena has 128 bytes.
#include "compiler/memory/sweep.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/rounding.h"

namespace ingot {
namespace {

// The free ranges of the arena. The last gap is practically endless, so `take` always succeeds.
class Gaps {
 public:
  Gaps() { insert(0, SIZE_MAX / 2); }

  std::size_t take(std::size_t size, std::size_t alignment) {
    auto gap = by_size_.lower_bound({size, 0});
    if (round_up(gap->second, alignment) + size > gap->second + gap->first)
      gap = by_size_.lower_bound({size + alignment, 0});
    const auto [room, begin] = *gap;
    const std::size_t offset = round_up(begin, alignment);
    erase(begin);
    insert(begin, offset);
    insert(offset + size, begin + room);
    return offset;
  }

  void give(std::size_t begin, std::size_t end) {
    if (ends_.contains(end)) end = erase(end);
    if (const auto after = ends_.lower_bound(begin);
        after != ends_.begin() && std::prev(after)->second == begin) {
      begin = std::prev(after)->first;
      erase(begin);
    }
    insert(begin, end);
  }

 private:
  void insert(std::size_t begin, std::size_t end) {
    if (begin == end) return;
    ends_.emplace(begin, end);
    by_size_.emplace(end - begin, begin);
  }
  // Removes the gap that starts at `begin`, and returns that gap's end.
  std::size_t erase(std::size_t begin) {
    const std::size_t end = ends_.extract(begin).mapped();
    by_size_.erase({end - begin, begin});
    return end;
  }

  std::map<std::size_t, std::size_t> ends_;  // Maps the start of each gap to its end.
  std::set<std::pair<std::size_t, std::size_t>> by_size_;
};

}  // namespace

Packed pack_in_one_sweep(const std::vector<Block>& blocks, const std::vector<std::size_t>& sizes) {
  // Each change is (moment, whether the block is allocated, block). Since false sorts before true,
  // blocks are freed before others are allocated in the same moment.
  std::vector<std::tuple<std::size_t, bool, std::size_t>> changes;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    changes.emplace_back(blocks[i].phases.front().first, true, i);
    changes.emplace_back(blocks[i].phases.back().last + 1, false, i);
  }
  std::ranges::sort(changes);
  Packed packed{std::vector<std::size_t>(blocks.size())};
  Gaps gaps;
  for (const auto& [moment, comes, i] : changes) {
    if (comes) {
      packed.offsets[i] = gaps.take(sizes[i], blocks[i].alignment);
      packed.bytes = std::max(packed.bytes, packed.offsets[i] + sizes[i]);
    } else {
      gaps.give(packed.offsets[i], packed.offsets[i] + sizes[i]);
    }
  }
  return packed;
}

}  // namespace ingot
