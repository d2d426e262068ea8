// Liveness analysis: finds when each byte of the arena's buffers is needed. Time is counted in
// moments. Moment 0 is before the first step, moment i + 1 is step i, and the last moment is after
// the last step.
#pragma once

#include <algorithm>

#include "compiler/memory/pack.h"
#include "compiler/memory/rewrites.h"

namespace ingot {

struct Lifetimes {
  // The buffers that share memory because a step runs in place. Such buffers have one lifetime
  // together, which is recorded for the outermost of them.
  Aliases aliases;
  // For each buffer, the range of its bytes that is live over time. The list is empty for a buffer
  // that is outside the arena or is stored inside another buffer.
  std::vector<std::vector<Phase>> phases;
  // `during[m]` is the number of bytes that are live in moment m, and `after[m]` is the number that
  // stay live from moment m into the next. Each buffer's size is rounded up to a multiple of
  // kAlignment.
  std::vector<std::size_t> during;
  std::vector<std::size_t> after;

  // Returns the maximum number of bytes that are live at once, which is a lower bound on the arena.
  std::size_t peak_bytes() const { return std::ranges::max(during); }
};

// Finds the lifetime of every byte in the arena, from the step that writes the byte to the last
// step that reads it. `policy` decides which steps run in place.
Lifetimes find_lifetimes(const Program& program, InPlace policy = InPlace::kAlsoParts);

}  // namespace ingot
