// Which shader computes a step, and how. Giving a family a shader takes its GLSL, a line in
// CMakeLists.txt, and a function and a row in recipes.cpp.
#pragma once

#include <ingot/kernel.h>

#include <optional>

#include "compiler/spirv/freeze.h"
#include "compiler/spirv/options.h"
#include "runtime/plan_generated.h"

namespace ingot::spirv {

struct Recipe {
  std::span<const std::uint32_t> module;
  Constants constants;
  std::uint32_t groups = 0;
  // At least as many as one invocation makes, in all the loops that are not unrolled.
  std::uint64_t iterations = 0;
};

struct Request {
  std::string_view kernel;
  const fb::StepT& step;
  const std::uint8_t* params;
  const VulkanOptions& options;
};

// Nothing if the kernel has no shader.
std::optional<Recipe> find_recipe(const Request& request);

}  // namespace ingot::spirv
