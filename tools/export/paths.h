// Finds the paths through the kernels that a plan's steps take, for a direct export.
#pragma once

#include <ingot/plan.h>

#include <string>

#include "host/target.h"

namespace ingot::tools {

// Returns the macros from which kernels/mcu/paths.h learns them. They are empty unless `target` is
// a microcontroller.
std::string define_paths(const Plan& plan, const Target& target);

}  // namespace ingot::tools
