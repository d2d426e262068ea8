// Placement: gives each buffer of a program its offset in the arena, the state or the external
// region.
#pragma once

#include <vector>

#include "compiler/program/program.h"
#include "host/target.h"

namespace ingot {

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
};

// Assigns an offset to each of the program's buffers. An arena byte is reused after its last
// reader, or by that reader itself if its kernel can run in place. Every buffer starts at a
// multiple of kAlignment and is padded to one. The packer stops searching once the arena is no
// larger than `enough_bytes` or than the peak of live bytes.
Placement place(const Program& program, const Target& target, std::size_t enough_bytes = 0);

}  // namespace ingot
