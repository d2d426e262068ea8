#pragma once

#include <vector>

#include "compiler/program/program.h"
#include "host/target.h"

namespace ingot {

struct Placement {
  // For each buffer but the constants, its offset in its home.
  std::vector<std::size_t> offsets;
  std::size_t arena_bytes = 0;
  std::size_t state_bytes = 0;
  std::size_t external_bytes = 0;
  // The start of the state after a reset, as far as it is not zero.
  Bytes initial_state;
  // The most bytes of the arena that are live at once, and the name of the step at which they are.
  std::size_t live_bytes = 0;
  std::string fullest_step;
};

// Lays the program's buffers out. In the arena, a byte is reused after its last reader, and by that
// reader itself if its kernel can run in place. Every buffer starts at a multiple of kAlignment and
// is padded to one. Packing stops at `enough_bytes` of arena, if that is more than the live bytes.
Placement place(const Program& program, const Target& target, std::size_t enough_bytes = 0);

}  // namespace ingot
