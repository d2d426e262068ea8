// Checks the memory that a caller gives to a runner.
#pragma once

#include <ingot/runner.h>

#include <algorithm>

#include "format/ports.h"
#include "runtime/addresses.h"
#include "runtime/memory_type.h"

namespace ingot {

inline Status too_small(Code code, std::size_t needed) {
  return {.code = code, .value = static_cast<std::int64_t>(needed)};
}

// Checks that `options` suits `plan`, given that its `arena` must hold `arena_bytes`. That is the
// size of the plan's whole arena, or of one pool.
[[gnu::always_inline]] inline Status check_regions(const Plan& plan, const RunnerOptions& options,
                                                   std::size_t arena_bytes) {
  if (options.arena.size() < arena_bytes) return too_small(Code::kArenaTooSmall, arena_bytes);
  if (options.state.size() < plan.state_bytes())
    return too_small(Code::kStateTooSmall, plan.state_bytes());
  if (!options.external.empty() && options.external.size() < plan.external_bytes())
    return too_small(Code::kWrongBuffer, plan.external_bytes());
  if (const std::size_t needed = count_port_bindings(plan.root());
      (options.external.empty() || !options.bindings.empty()) && options.bindings.size() < needed)
    return too_small(Code::kTooFewBindings, needed);
  const std::array<std::span<const std::byte>, 4> regions{
      plan.bytes(), options.arena.first(arena_bytes), options.state.first(plan.state_bytes()),
      options.external.first(std::min(options.external.size(), plan.external_bytes()))};
  for (std::size_t i = 1; i < regions.size(); ++i) {
    if (!is_aligned(regions[i], kAlignment)) return {.code = Code::kMemoryMisaligned};
    if (!allows_unaligned_access(regions[i])) return unaligned_access_faults(regions[i]);
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(regions[i], regions[j])) return {.code = Code::kMemoryOverlaps};
    }
  }
  return {.code = is_available(options.isa) ? Code::kOk : Code::kIsaUnavailable};
}

}  // namespace ingot
