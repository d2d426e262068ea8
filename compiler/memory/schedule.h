// The entry point of memory planning, which turns a lowered program into one with ordered steps,
// bands and addresses.
#pragma once

#include "compiler/memory/options.h"
#include "compiler/memory/place.h"

namespace ingot {

struct Schedule {
  Program program;
  Placement placement;
  // Roughly the number of instructions that the schedule's bands add to a run.
  std::uint64_t band_cost = 0;
};

// Decides the order of the steps, which steps run in bands, and the address of every buffer. If
// `for_shaders` is set, every step must write whole 4-byte words. Throws if the RAM budget or the
// pools in `options` cannot be met.
Schedule schedule(Program program, const Target& target, const MemoryOptions& options,
                  bool for_shaders);

}  // namespace ingot
