// Divides a program's arena among banks of RAM, with the busiest buffers in the fastest.
#pragma once

#include <span>

#include "compiler/memory/place.h"

namespace ingot {

// Throws if the pools or the prefetching in `options` are invalid, whatever the model.
void check_pools(const MemoryOptions& options, bool for_shaders);

// Places the buffers of `program` in `pools`. Every pool but the last is kept within its size. The
// last takes what is left, and so may be larger than its bank.
Placement place_in_pools(const Program& program, const Target& target,
                         std::span<const RamPool> pools);

// Returns `whole`, a placement in one arena, with that arena in pool `chosen`.
Placement move_to_pool(Placement whole, std::span<const RamPool> pools, std::size_t chosen);

// Returns roughly the instructions' worth of time that a run loses to the slower pools. Each place
// down the list is taken to cost an access one more.
double estimate_delay(const Program& program, const Placement& placement);

}  // namespace ingot
