// Adds Vulkan shaders to an assembled plan.
#pragma once

#include <string>
#include <vector>

#include "compiler/program/vulkan_options.h"

namespace ingot {
namespace fb {
struct PlanT;
}

// Adds a dispatch to each step that can run on Vulkan, and adds the shader modules to the plan.
// Returns notes for the user about the steps that stay on the CPU.
//
// The steps must be ones that `Plan::open` would accept. A shader writes whole 32-bit words, so no
// live data may sit between the end of a step's output and the next multiple of four bytes.
std::vector<std::string> add_shaders(fb::PlanT& plan, const VulkanOptions& options);

}  // namespace ingot
