// When each byte of the arena's buffers is needed. Moment 0 is before the first step, moment i + 1
// is step i, and one more follows the last step.
#pragma once

#include <algorithm>

#include "compiler/memory/pack.h"
#include "compiler/memory/rewrites.h"

namespace ingot {

struct Lifetimes {
  // The buffers that steps overwrite in place count as one.
  Aliases aliases;
  // For each buffer; empty unless it is an outermost one in the arena.
  std::vector<std::vector<Phase>> phases;
  // The bytes that are live in each moment, and from it to the next. A whole tensor counts as a
  // multiple of kAlignment.
  std::vector<std::size_t> during;
  std::vector<std::size_t> after;

  // No packing can go under this.
  std::size_t peak_bytes() const { return std::ranges::max(during); }
};

// A byte lives from the step that writes it to the last that reads it.
Lifetimes find_lifetimes(const Program& program, InPlace policy = InPlace::kAlsoParts);

}  // namespace ingot
