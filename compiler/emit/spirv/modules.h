// Gives access to the general, unspecialised shaders that the build compiles from the kernels'
// GLSL.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ingot::spirv {

// Returns the SPIR-V of the module called `name` in this folder's CMakeLists.txt, or an empty span
// if there is no such module.
std::span<const std::uint32_t> module_named(std::string_view name);

}  // namespace ingot::spirv
