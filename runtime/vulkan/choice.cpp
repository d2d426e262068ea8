// Ranks the physical devices, and matches them against `Options::device`.
#include "runtime/vulkan/choice.h"

#include <algorithm>

namespace ingot::vulkan {
namespace {

// Returns the preference for a type of device. The device with the highest rank is chosen.
int rank_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 1;
    default: return 2;
  }
}

VkPhysicalDeviceProperties properties_of(const Api& api, VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  api.vkGetPhysicalDeviceProperties(device, &properties);
  return properties;
}

// Returns true if `wanted`, the user's choice of device, selects this device. A single digit is an
// index into the loader's list. Anything else is part of a name, since a longer number may be a
// GPU's model number.
bool is_wanted(std::string_view wanted, std::size_t position, std::string_view name) {
  if (wanted.size() == 1 && wanted[0] >= '0' && wanted[0] <= '9')
    return position == static_cast<std::size_t>(wanted[0] - '0');
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return wanted.empty() || !std::ranges::search(name, wanted, {}, lower, lower).empty();
}

}  // namespace

std::array<VkQueueFamilyProperties, 16> queue_families(const Api& api, VkPhysicalDevice device) {
  std::array<VkQueueFamilyProperties, 16> families{};
  std::uint32_t count = families.size();
  api.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  return families;
}

std::optional<Choice> choose_device(const Api& api, std::span<const VkPhysicalDevice> devices,
                                    const Options& options, TextSink& reason) {
  std::optional<Choice> best;
  int best_rank = 0;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const VkPhysicalDeviceProperties properties = properties_of(api, devices[i]);
    const auto families = queue_families(api, devices[i]);
    const auto* family = std::ranges::find_if(families, [](const VkQueueFamilyProperties& offered) {
      return (offered.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
    });
    if (properties.apiVersion < VK_API_VERSION_1_1 || family == families.end() ||
        rank_of(properties.deviceType) <= best_rank ||
        !is_wanted(options.device, i, properties.deviceName))
      continue;
    best_rank = rank_of(properties.deviceType);
    best = {devices[i], static_cast<std::uint32_t>(family - families.begin())};
  }
  if (!best) {
    reason << "no device ";
    if (!options.device.empty()) reason << Quoted{options.device} << " ";
    reason << "offers Vulkan 1.1 with a compute queue; there is";
    for (std::size_t i = 0; i < devices.size(); ++i)
      reason << (i == 0 ? " " : ", ") << i << " "
             << Quoted{properties_of(api, devices[i]).deviceName};
  } else if (best_rank == rank_of(VK_PHYSICAL_DEVICE_TYPE_CPU) && !options.accept_software &&
             options.device.empty()) {
    reason << "there is no GPU, only the software device "
           << Quoted{properties_of(api, best->device).deviceName};
    best.reset();
  }
  return best;
}

}  // namespace ingot::vulkan
