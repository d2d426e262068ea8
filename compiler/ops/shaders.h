// Finds the operation's function that chooses the shader for a step.
#pragma once

#include "compiler/program/recipe.h"

namespace ingot::spirv {

// Gives nothing if the step's kernel has no shader.
MaybeRecipe find_recipe(const Request& request);

}  // namespace ingot::spirv
