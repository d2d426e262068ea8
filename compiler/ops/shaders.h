// Chooses the Vulkan shader for a step, by calling the `recipe_of` of the step's operation.
#pragma once

#include "compiler/program/recipe.h"

namespace ingot::spirv {

// Returns the shader recipe for the requested step, or nothing if its kernel has no shader.
MaybeRecipe find_recipe(const Request& request);

}  // namespace ingot::spirv
