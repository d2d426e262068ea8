// Finds the pool that holds an offset of the arena.
#pragma once

#include "format/schema.h"

namespace ingot {

struct PoolPlace {
  std::size_t pool;
  std::uint32_t offset;
};

// Returns the pool that holds `arena_offset`, and the offset within that pool. The arena of a plan
// without pools counts as pool 0.
inline PoolPlace find_pool(const fb::Plan& root, std::uint32_t arena_offset) {
  PoolPlace place{0, arena_offset};
  for (const auto* pools = root.pools(); place.pool + 1 < flatbuffers::VectorLength(pools);
       ++place.pool) {
    const std::uint32_t bytes = at(pools, place.pool).bytes();
    if (place.offset < bytes) break;
    place.offset -= bytes;
  }
  return place;
}

// Returns the arena's offset at which the pool that holds `arena_offset` ends.
inline std::uint32_t end_of_pool(const fb::Plan& root, std::uint32_t arena_offset) {
  std::uint32_t end = 0;
  if (const auto* pools = root.pools()) {
    for (const fb::ArenaPool* pool : *pools) {
      end += pool->bytes();
      if (arena_offset < end) return end;
    }
  }
  return root.arena_bytes();
}

// Calls `visit` with an operand for each pool that is not empty, or else for the whole arena.
template <typename Visit>
void for_each_pool(const fb::Plan& root, Visit visit) {
  for (std::uint32_t begin = 0, end = 0; begin < root.arena_bytes(); begin = end) {
    end = end_of_pool(root, begin);
    visit(fb::Operand(begin, end - begin, fb::Region::Arena));
  }
}

}  // namespace ingot
