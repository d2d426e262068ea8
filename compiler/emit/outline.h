#pragma once

#include "compiler/lower/program.h"

namespace ingot {

// For `Plan.outline`.
std::vector<std::uint8_t> outline_of(const Program& program);

}  // namespace ingot
