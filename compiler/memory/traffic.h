// Estimates how often a step loads from or stores to each of its operands.
#pragma once

#include "compiler/program/program.h"

namespace ingot {

struct Traffic {
  std::array<std::uint64_t, kMaxInputs> inputs{};
  std::uint64_t output = 0;
  std::uint64_t scratch = 0;
};

// Returns the estimated accesses of one call of `kernel`. The planner and `ingot inspect` share it.
Traffic estimate_traffic(const Kernel& kernel, const Footprint& footprint,
                         std::size_t scratch_bytes);

// Returns, for each of the program's buffers, the estimated accesses in a run. Every loop is taken
// to have its most turns.
std::vector<std::uint64_t> estimate_accesses(const Program& program);

}  // namespace ingot
