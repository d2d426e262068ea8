// Breaks a step down into the units of work that cost a microcontroller different amounts.
#pragma once

#include <ingot/plan.h>

#include <array>

#include "kernels/simd/features.h"
#include "tools/device/calls.h"

namespace ingot::tools {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define INGOT_UNIT(name, ...) name,
enum class Unit : std::uint8_t {
#include "tools/report/unit_costs.def"
  kCount
};
#undef INGOT_UNIT
// NOLINTEND(bugprone-macro-parentheses)

// How many of each unit a step has.
using Units = std::array<double, static_cast<std::size_t>(Unit::kCount)>;

Units count_units(const Plan& plan, const StepCall& call, Features features);

}  // namespace ingot::tools
