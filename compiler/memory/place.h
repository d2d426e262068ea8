// Placement: gives each buffer of a program its offset in the arena, the state or the external
// region.
#pragma once

#include <vector>

#include "compiler/memory/options.h"
#include "compiler/program/program.h"
#include "host/target.h"

namespace ingot {

struct Lifetimes;

struct UsedPool {
  RamPool bank;
  std::size_t bytes = 0;
};

struct Placement {
  // For each buffer, its offset in its own region: the arena, the state or the external region. The
  // entry of a constant is unused.
  std::vector<std::size_t> offsets;
  std::size_t arena_bytes = 0;
  std::size_t state_bytes = 0;
  std::size_t external_bytes = 0;
  // The leading bytes of the state after a reset. The rest of the state is zero.
  Bytes initial_state;
  // The maximum number of arena bytes that are live at once, and the name of the step at which that
  // peak occurs.
  std::size_t live_bytes = 0;
  std::string fullest_step;
  // If the arena is divided: its pools, whose sizes add up to `arena_bytes`, and each buffer's
  // pool. The offset of a buffer in the arena then counts from the start of its pool.
  std::vector<UsedPool> pools;
  std::vector<std::size_t> pool_of;

  // Returns the offset of `buffer` in an arena that has its pools end to end.
  std::size_t arena_offset(std::size_t buffer) const;
  // Makes pool `pool` at least `bytes` large.
  void grow_pool(std::size_t pool, std::size_t bytes);
};

// Assigns an offset to each of the program's buffers. An arena byte is reused after its last
// reader, or by that reader itself if its kernel can run in place. Every buffer starts at a
// multiple of kAlignment and is padded to one. The packer stops searching once the arena is no
// larger than `enough_bytes` or than the peak of live bytes.
Placement place(const Program& program, const Target& target, std::size_t enough_bytes = 0);

// Returns a placement that has the state and the external buffers, and an empty arena.
Placement place_outside_arena(const Program& program);

// Returns the name of the step during which the most bytes are live, or "" if there are no steps.
std::string find_fullest_step(const Program& program, const Lifetimes& lifetimes);

}  // namespace ingot
