// Adds the steps that copy weights from flash into the pools, ahead of the steps that read them.
#pragma once

#include "compiler/memory/schedule.h"

namespace ingot {

// Prefetches weights into the room that the tensors of `schedule` leave in its pools. A pool may
// grow to the size of its bank, and the arena to `most_arena_bytes`. Weights that find no room stay
// in flash.
void add_prefetches(Schedule& schedule, std::size_t most_arena_bytes);

}  // namespace ingot
