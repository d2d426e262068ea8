// The part of NAME.cpp that follows the runtime, for each kind of export.
#pragma once

#include "tools/export/c_text.h"

namespace ingot::tools {

// Returns the plan as an array, its table of `kernels`, its memory, and the code that opens it.
std::string plan_source(const Plan& plan, const std::string& name, const KernelNames& kernels);

// Returns the plan's constants, its memory, and straight calls of its kernels.
std::string direct_source(const Plan& plan, const std::string& name);
// Returns the kernels that those calls need.
KernelNames direct_kernels(const Plan& plan);

}  // namespace ingot::tools
