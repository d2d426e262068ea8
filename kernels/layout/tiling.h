// Arithmetic for cutting work into tiles.
#pragma once

#include <ingot/kernel.h>

#include <algorithm>
#include <cstdint>
#include "base/rounding.h"

namespace ingot {

// Divides `items` consecutive work items into tiles of `per_tile` items. The last tile may have
// fewer.
struct Tiling {
  // The minimum amount of work, in the units of `Footprint::work`, that is worth a separate tile.
  static constexpr std::uint32_t kWorkPerTile = 4096;

  std::uint32_t items = 0;
  std::uint32_t per_tile = 1;

  static constexpr Tiling by_work(std::uint32_t items, Count work_per_item) {
    const auto work =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(work_per_item.value(), kWorkPerTile));
    // This rounds up like `divide_up`, but avoids computing a remainder each time that a step runs.
    return {items, (kWorkPerTile - 1) / work + 1};
  }
  constexpr std::uint32_t tiles() const { return divide_up(items, per_tile); }
  constexpr Range items_of(Range tiles) const {
    return {std::min(tiles.begin * per_tile, items), std::min(tiles.end * per_tile, items)};
  }
  constexpr Range items_of(std::uint32_t tile) const { return items_of({tile, tile + 1}); }
};

}  // namespace ingot
