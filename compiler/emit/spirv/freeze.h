// Freezing specialises a general shader for one step, by fixing its specialisation constants.
#pragma once

#include <cstdint>
#include <span>
#include <vector>
#include "compiler/program/recipe.h"

namespace ingot::spirv {

// Returns a validated, optimised copy of `module` in which every specialisation constant is
// replaced by its value. Constants that `constants` does not name keep their defaults.
std::vector<std::uint32_t> freeze(std::span<const std::uint32_t> module,
                                  const Constants& constants);

}  // namespace ingot::spirv
