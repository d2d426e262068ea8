// Decides which format version a plan needs. The version that a kernel needs is stated separately,
// by its group in kernels/*/entries.def.
#pragma once

#include <algorithm>
#include <cstdint>

#include "format/plan_generated.h"

namespace ingot {

// Returns the lowest format version that supports every feature that the plan uses. Format 2 has
// repeats, bounded ports and entry points.
inline std::uint32_t lowest_format(const fb::PlanT& plan) {
  const bool has_repeats = std::ranges::any_of(plan.kernels, [](const std::string& kernel) {
    return kernel == "control_begin" || kernel == "control_first_band";
  });
  const bool has_lengths = plan.input_lengths != 0 || plan.output_lengths != 0;
  return has_repeats || has_lengths || !plan.entry_points.empty() ? 2 : 1;
}

}  // namespace ingot
