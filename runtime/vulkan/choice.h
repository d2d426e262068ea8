// Chooses one of the physical devices that the Vulkan loader lists.
#pragma once

#include <ingot/text.h>
#include <ingot/vulkan.h>

#include <array>
#include <optional>
#include <span>

#include "runtime/vulkan/api.h"

namespace ingot::vulkan {

struct Choice {
  VkPhysicalDevice device;
  std::uint32_t queue_family;
};

// Returns the best device that `options` accepts. A discrete GPU is preferred to an integrated one,
// and a software driver comes last. If no device is acceptable, writes an explanation to `reason`
// and returns nothing.
std::optional<Choice> choose_device(const Api& api, std::span<const VkPhysicalDevice> devices,
                                    const Options& options, TextSink& reason);

// Returns the first 16 queue families of `device`. If the device has fewer, the remaining entries
// are zero, and so have no capabilities.
std::array<VkQueueFamilyProperties, 16> queue_families(const Api& api, VkPhysicalDevice device);

}  // namespace ingot::vulkan
