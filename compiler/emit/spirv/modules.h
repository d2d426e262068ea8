// The general shaders that the build compiled from the kernels' GLSL.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ingot::spirv {

// The SPIR-V of the module with this name in CMakeLists.txt, or nothing if there is none.
std::span<const std::uint32_t> module_named(std::string_view name);

}  // namespace ingot::spirv
