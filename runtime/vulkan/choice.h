// Which of the loader's devices to use.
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

// Of those that the options accept: a discrete GPU before an integrated one, and software last.
// If there is none, it writes why.
std::optional<Choice> choose_device(const Api& api, std::span<const VkPhysicalDevice> devices,
                                    const Options& options, TextSink& reason);

// Those beyond the device's count offer nothing.
std::array<VkQueueFamilyProperties, 16> queue_families(const Api& api, VkPhysicalDevice device);

}  // namespace ingot::vulkan
