#pragma once

#include <cstddef>

#include "host/bytes.h"

namespace ingot::testing {

// Reads the SPIR-V of a plan's first step, and checks that it is valid, frozen, and within what
// every device offers. Returns how many loops it has.
std::size_t check_limits(const Bytes& plan);

}  // namespace ingot::testing
