// Checks that a compiled shader asks for nothing beyond what every Vulkan device offers.
#pragma once

#include <cstddef>

#include "host/bytes.h"

namespace ingot::testing {

// Checks the SPIR-V of the plan's first step. It must be valid, have no specialisation constants
// left, and stay within the features and limits that every device offers. Returns the number of
// loops in it.
std::size_t check_limits(const Bytes& plan);

}  // namespace ingot::testing
