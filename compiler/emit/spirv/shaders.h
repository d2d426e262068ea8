#pragma once

#include <string>
#include <vector>

#include "compiler/program/vulkan_options.h"

namespace ingot {
namespace fb {
struct PlanT;
}

// Gives a dispatch to each step that can run on Vulkan, and the plan their modules. Returns notes
// for the user on the steps that are left to the CPU.
//
// Requires steps that `Plan::open` would accept. A shader writes whole words, so nothing may live
// between the end of a step's output and the next multiple of four bytes.
std::vector<std::string> add_shaders(fb::PlanT& plan, const VulkanOptions& options);

}  // namespace ingot
