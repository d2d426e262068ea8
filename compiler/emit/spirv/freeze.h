// From a general shader to one step's module.
#pragma once

#include <cstdint>
#include <span>
#include <vector>
#include "compiler/program/recipe.h"

namespace ingot::spirv {

// A valid, optimised module with no specialisation constant left. Those not given keep their
// defaults.
std::vector<std::uint32_t> freeze(std::span<const std::uint32_t> module,
                                  const Constants& constants);

}  // namespace ingot::spirv
