// Estimates how many instructions a plan takes on its Cortex-M target, without running it.
#pragma once

#include <ingot/plan.h>

#include <cstdint>
#include <optional>
#include <string>
#include "tools/device/calls.h"

namespace ingot::tools {

// These return nothing if the plan's target is not a Cortex-M.
std::optional<std::uint64_t> estimate_instructions(const Plan& plan, const StepCall& call);
std::optional<std::uint64_t> estimate_instructions(const Plan& plan);

// Returns a line that states the estimate, or nothing if there is none. If `unbudgeted` is the same
// model compiled with no budget for RAM, the line also says what the budget adds.
std::string describe_instructions(const Plan& plan, const Plan* unbudgeted = nullptr);

}  // namespace ingot::tools
