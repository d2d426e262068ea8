#pragma once

#include <vector>

#include "compiler/lower/program.h"
#include "compiler/target.h"

namespace ingot {

struct Placement {
  // For each buffer in the arena or the state, its offset there.
  std::vector<std::size_t> offsets;
  std::size_t arena_bytes = 0;
  std::size_t state_bytes = 0;
  // The start of the state after a reset, as far as it is not zero.
  Bytes initial_state;
};

// Lays the program's buffers out in the arena. A buffer's bytes are reused after its last reader,
// and by that reader itself if its kernel can run in place. Every buffer starts at a multiple of
// kAlignment and is padded to one.
Placement place(const Program& program, const Target& target);

}  // namespace ingot
