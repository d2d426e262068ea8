// The sets of kernels that `--kernels` names.
#pragma once

#include <ingot/kernel.h>

#include <string_view>

namespace ingot::tools {

// The set is all, int8, float32, a family or an entry.
bool is_in_set(const Kernel& kernel, std::string_view set);

}  // namespace ingot::tools
