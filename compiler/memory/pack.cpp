// Packs blocks into an arena by greedy placement and a local search.
//
// An attempt takes the blocks in some order. It puts each at the lowest free offset, or at the
// highest one within the goal. The first attempts sort the blocks by size, by size times lifetime,
// by first moment and by last moment. If none meets the goal, the search varies the best at random.
//
// In this example, at most 48 bytes are live at once, so the goal is 48:
//
//   block   bytes   moments   placed by size (A D B C)   placed by first moment (A B C D)
//   A       32      0-1       [0, 32)                    [0, 32)
//   B       16      1-2       [32, 48)                   [32, 48)
//   C       16      2-3       [48, 64)                   [0, 16)
//   D       32      3-4       [0, 32)                    [16, 48)
//
// In the order by size, C must avoid both B and D, and ends 16 bytes beyond the goal. The order by
// first moment fits in 48 bytes, so the search stops there.
#include "compiler/memory/pack.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>

#include "base/random.h"
#include "compiler/memory/sweep.h"

namespace ingot {
namespace {

using Offset = std::int64_t;

// The relative offsets at which a block would collide with block `other`. The block's offset minus
// the offset of `other` must not be strictly between `low` and `high`. For example, a block of 16
// bytes that is live together with one of 32 has `low` = -16 and `high` = 32.
struct Conflict {
  std::size_t other;
  Offset low;
  Offset high;
};

// Returns an iterator to the earliest phase of `block` that ends at or after moment `first`.
auto phases_from(const Block& block, std::size_t first) {
  return std::ranges::lower_bound(block.phases, first, {}, &Phase::last);
}

std::optional<Conflict> find_conflict(const Block& block, const Block& other, std::size_t index) {
  Conflict conflict{index, INT64_MAX, INT64_MIN};
  auto a = phases_from(block, other.phases.front().first);
  auto b = phases_from(other, block.phases.front().first);
  for (; a != block.phases.end() && b != other.phases.end(); a->last < b->last ? ++a : ++b) {
    if (a->first > b->last || b->first > a->last) continue;
    conflict.low = std::min(conflict.low, static_cast<Offset>(b->begin - a->end));
    conflict.high = std::max(conflict.high, static_cast<Offset>(b->end - a->begin));
  }
  return conflict.low < conflict.high ? std::optional(conflict) : std::nullopt;
}

// The choices that determine one greedy packing: the order in which the blocks are placed, and
// whether each block takes the highest free offset within the goal or the lowest free offset.
struct Recipe {
  std::vector<std::size_t> order;
  std::vector<bool> goes_high;
};

struct Attempt {
  Recipe recipe;
  Packed packed;
  std::vector<std::size_t> overflowing;  // The blocks that end beyond the goal.
  std::size_t overflow = 0;              // The sum of their bytes beyond the goal.

  auto flaws() const { return std::pair(packed.bytes, overflow); }
};

class Packer {
 public:
  Packer(const std::vector<Block>& blocks, std::size_t goal) : blocks_(blocks), goal_(goal) {
    for (const Block& block : blocks)
      sizes_.push_back(std::ranges::max(block.phases, {}, &Phase::end).end);
  }

  Packed run() {
    if (!list_conflicts()) return pack_in_one_sweep(blocks_, sizes_);
    Attempt best{.packed = {.bytes = SIZE_MAX}};
    for (const std::vector<std::size_t>& order : first_orders()) {
      for (const bool goes_high : {false, true}) {
        Attempt attempt = place({order, std::vector<bool>(order.size(), goes_high)});
        if (attempt.flaws() < best.flaws()) best = std::move(attempt);
        if (best.overflow == 0) return best.packed;
      }
    }
    // The local search minimises the total overflow of all blocks, since a lower total is progress
    // even if the arena has grown. One time in 50, it also accepts a worse attempt.
    constexpr std::size_t kMostEffort = 10'000'000;
    constexpr int kMostTries = 3000;
    Attempt current = best;
    for (int tries = 0; tries < kMostTries && effort_ < kMostEffort && best.overflow != 0;
         ++tries) {
      Attempt attempt = place(vary(current));
      if (attempt.flaws() < best.flaws()) best = attempt;
      if (attempt.overflow <= current.overflow || random_.up_to(49) == 0)
        current = std::move(attempt);
    }
    return best.packed;
  }

 private:
  std::size_t first(std::size_t i) const { return blocks_[i].phases.front().first; }
  std::size_t last(std::size_t i) const { return blocks_[i].phases.back().last; }

  template <typename Key>
  std::vector<std::size_t> falling(Key key) const {
    std::vector<std::size_t> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), key);
    return order;
  }

  std::vector<std::vector<std::size_t>> first_orders() const {
    return {falling([&](std::size_t i) { return sizes_[i]; }),
            falling([&](std::size_t i) { return sizes_[i] * (last(i) - first(i) + 1); }),
            falling([&](std::size_t i) { return SIZE_MAX - first(i); }),
            falling([&](std::size_t i) { return last(i); })};
  }

  // Fills `conflicts_`. Returns false instead if over a million pairs of blocks overlap in time, as
  // when some 1,400 blocks are live at once, because that many conflicts are too costly to store.
  bool list_conflicts() {
    constexpr std::ptrdiff_t kMostPairs = 1'000'000;
    const std::vector<std::size_t> order =
        falling([&](std::size_t i) { return SIZE_MAX - first(i); });
    const auto end_of_overlaps = [&](auto a) {
      return std::partition_point(a, order.end(),
                                  [&](std::size_t b) { return first(b) <= last(*a); });
    };
    std::ptrdiff_t pairs = 0;
    for (auto a = order.begin(); a != order.end(); ++a) pairs += end_of_overlaps(a) - a - 1;
    if (pairs > kMostPairs) return false;
    conflicts_.resize(blocks_.size());
    for (auto a = order.begin(); a != order.end(); ++a) {
      for (auto b = a + 1, end = end_of_overlaps(a); b != end; ++b) {
        if (const auto conflict = find_conflict(blocks_[*a], blocks_[*b], *b)) {
          conflicts_[*a].push_back(*conflict);
          conflicts_[*b].push_back({*a, -conflict->high, -conflict->low});
        }
      }
    }
    return true;
  }

  // Returns an aligned offset for block `index` that is outside the `taken` ranges. This is
  // normally the lowest such offset. If `goes_high` is set and the lowest is not zero, it is the
  // highest offset that keeps the block within the goal, if there is one.
  std::size_t find_room(std::size_t index, std::vector<Conflict>& taken, bool goes_high) const {
    const auto alignment = static_cast<Offset>(blocks_[index].alignment);
    std::ranges::sort(taken, {}, &Conflict::low);
    Offset low = 0;
    for (const Conflict& range : taken) {
      if (range.low < low && low < range.high) low = (range.high + alignment - 1) & -alignment;
    }
    if (!goes_high || low == 0) return static_cast<std::size_t>(low);
    std::ranges::sort(taken, std::greater(), &Conflict::high);
    Offset high = static_cast<Offset>(goal_ - sizes_[index]) & -alignment;
    for (const Conflict& range : taken) {
      if (range.low < high && high < range.high) high = range.low & -alignment;
    }
    return static_cast<std::size_t>(std::max(low, high));
  }

  Attempt place(Recipe recipe) {
    Attempt attempt{std::move(recipe), {std::vector<std::size_t>(blocks_.size(), SIZE_MAX)}};
    std::vector<std::size_t>& offsets = attempt.packed.offsets;
    std::vector<Conflict> taken;
    for (const std::size_t index : attempt.recipe.order) {
      taken.clear();
      for (const Conflict& conflict : conflicts_[index]) {
        ++effort_;
        if (offsets[conflict.other] == SIZE_MAX) continue;
        const auto at = static_cast<Offset>(offsets[conflict.other]);
        taken.push_back({conflict.other, at + conflict.low, at + conflict.high});
      }
      offsets[index] = find_room(index, taken, attempt.recipe.goes_high[index]);
      const std::size_t end = offsets[index] + sizes_[index];
      attempt.packed.bytes = std::max(attempt.packed.bytes, end);
      if (end <= goal_) continue;
      attempt.overflowing.push_back(index);
      attempt.overflow += end - goal_;
    }
    return attempt;
  }

  // Returns a random variation of the recipe of `attempt`. It picks a block that ends beyond the
  // goal, or one up to two conflicts away from such a block. It may move that block earlier in the
  // order, and may switch it between high and low placement.
  Recipe vary(const Attempt& attempt) {
    const auto below = [&](std::size_t count) {
      return static_cast<std::size_t>(random_.up_to(static_cast<std::uint32_t>(count - 1)));
    };
    std::size_t index = attempt.overflowing[below(attempt.overflowing.size())];
    for (std::size_t hops = below(3); hops > 0 && !conflicts_[index].empty(); --hops) {
      const std::vector<Conflict>& near = conflicts_[index];
      index = near[below(near.size())].other;
    }
    Recipe recipe = attempt.recipe;
    if (below(3) == 0) recipe.goes_high[index].flip();
    const auto turn = std::ranges::find(recipe.order, index);
    const auto earlier = below(static_cast<std::size_t>(turn - recipe.order.begin()) + 1);
    if (below(4) != 0)
      std::rotate(recipe.order.begin() + static_cast<std::ptrdiff_t>(earlier), turn, turn + 1);
    return recipe;
  }

  const std::vector<Block>& blocks_;
  std::size_t goal_;
  std::vector<std::size_t> sizes_;
  std::vector<std::vector<Conflict>> conflicts_;
  Random random_{1};
  std::size_t effort_ = 0;
};

}  // namespace

Packed pack_blocks(const std::vector<Block>& blocks, std::size_t goal) {
  return Packer(blocks, goal).run();
}

}  // namespace ingot
