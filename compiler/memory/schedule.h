#pragma once

#include "compiler/memory/options.h"
#include "compiler/memory/place.h"

namespace ingot {

struct Schedule {
  Program program;
  Placement placement;
  // Roughly the instructions that its bands add.
  std::uint64_t band_cost = 0;
};

// Settles the order of the steps, their bands and every address. `for_shaders` lets steps write
// only whole words. Throws if the budget cannot be met.
Schedule schedule(Program program, const Target& target, const MemoryOptions& options,
                  bool for_shaders);

}  // namespace ingot
