#include "runtime/vulkan/device.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "runtime/vulkan/interface.h"

namespace ingot::vulkan {
namespace {

constexpr std::string_view kNoDevice = "there is no Vulkan device";

std::string_view to_string(VkResult result) {
  switch (result) {
    case VK_TIMEOUT: return "the wait timed out";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_INITIALIZATION_FAILED: return "initialisation failed";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer is missing";
    default: return "an error";
  }
}

// Higher is better.
int rank_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 1;
    default: return 2;
  }
}

std::optional<std::uint32_t> find_compute_family(VkPhysicalDevice device) {
  std::array<VkQueueFamilyProperties, 16> families{};
  std::uint32_t count = families.size();
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  for (std::uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return i;
  }
  return std::nullopt;
}

}  // namespace

Device::~Device() {
  if (handle_ != VK_NULL_HANDLE) api_.vkDestroyDevice(handle_, nullptr);
  if (instance_ != VK_NULL_HANDLE) destroy_instance_(instance_, nullptr);
}

bool Device::open(const Options& options) {
  return create_instance() && choose(options) && check_limits() && create_queue();
}

bool Device::check(VkResult result, std::string_view call) const {
  if (result == VK_SUCCESS) return true;
  reason_ << call << ": " << to_string(result) << " (VkResult " << static_cast<int>(result) << ")";
  return false;
}

bool Device::check_limit(std::string_view limit, std::uint64_t offered,
                         std::uint64_t needed) const {
  if (offered >= needed) return true;
  reason_ << "the plan needs a " << limit << " of " << needed << ", and " << Quoted{name()}
          << " offers " << offered;
  return false;
}

bool Device::refuse(std::string_view why) const {
  reason_ << why;
  return false;
}

bool Device::create_instance() {
  if (volkInitialize() != VK_SUCCESS) return refuse("there is no Vulkan loader (libvulkan.so.1)");
  if (volkGetInstanceVersion() < VK_API_VERSION_1_1)
    return refuse("the Vulkan loader is older than 1.1");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Ingot",
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return refuse(kNoDevice);
  if (!check(result, "vkCreateInstance")) return false;
  volkLoadInstanceOnly(instance);
  instance_ = instance;
  destroy_instance_ = vkDestroyInstance;
  return true;
}

bool Device::choose(const Options& options) {
  std::array<VkPhysicalDevice, 16> devices{};
  std::uint32_t count = devices.size();
  const VkResult result = vkEnumeratePhysicalDevices(instance_, &count, devices.data());
  // The first is the loader's answer when it has drivers and none of them has found its hardware.
  if (result == VK_ERROR_INITIALIZATION_FAILED || count == 0) return refuse(kNoDevice);
  if (result != VK_INCOMPLETE && !check(result, "vkEnumeratePhysicalDevices")) return false;

  int best_rank = 0;
  for (VkPhysicalDevice device : std::span(devices).first(count)) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    const std::optional<std::uint32_t> family = find_compute_family(device);
    const int rank = rank_of(properties.deviceType);
    if (properties.apiVersion < VK_API_VERSION_1_1 || !family || rank <= best_rank) continue;
    best_rank = rank;
    physical_ = device;
    properties_ = properties;
    queue_family_ = *family;
  }
  if (best_rank == 0) return refuse("no device offers Vulkan 1.1 with a compute queue");
  if (properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU && !options.accept_software) {
    reason_ << "there is no GPU, only the software device " << Quoted{name()};
    return false;
  }
  vkGetPhysicalDeviceMemoryProperties(physical_, &memory_);
  return true;
}

// Vulkan guarantees all of these, but not every driver for a small GPU conforms.
bool Device::check_limits() const {
  const VkPhysicalDeviceLimits& has = limits();
  return check_limit("maxComputeWorkGroupInvocations", has.maxComputeWorkGroupInvocations,
                     kMaxInvocations) &&
         check_limit("maxComputeWorkGroupSize", has.maxComputeWorkGroupSize[0], kMaxInvocations) &&
         check_limit("maxComputeWorkGroupCount", std::ranges::min(has.maxComputeWorkGroupCount),
                     kMaxGroups) &&
         check_limit("maxComputeSharedMemorySize", has.maxComputeSharedMemorySize,
                     kMaxSharedBytes) &&
         check_limit("maxPerStageDescriptorStorageBuffers", has.maxPerStageDescriptorStorageBuffers,
                     kBindings) &&
         check_limit("maxPushConstantsSize", has.maxPushConstantsSize, sizeof(PushConstants));
}

bool Device::create_queue() {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family_,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  if (!create(handle_, "vkCreateDevice", vkCreateDevice, physical_, &info, nullptr)) return false;
  volkLoadDeviceTable(&api_, handle_);
  api_.vkGetDeviceQueue(handle_, queue_family_, 0, &queue_);
  return true;
}

}  // namespace ingot::vulkan
