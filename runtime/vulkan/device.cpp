// Opens a Vulkan device, and checks that its limits are high enough for Ingot's shaders.
#include "runtime/vulkan/device.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "runtime/vulkan/choice.h"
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

VkAllocationCallbacks callbacks_of(Pool* pool) {
  return {.pUserData = pool,
          .pfnAllocation =
              [](void* self, std::size_t bytes, std::size_t alignment, VkSystemAllocationScope) {
                return static_cast<Pool*>(self)->allocate(bytes, alignment);
              },
          .pfnReallocation =
              [](void* self, void* old, std::size_t bytes, std::size_t alignment,
                 VkSystemAllocationScope) {
                return static_cast<Pool*>(self)->reallocate(old, bytes, alignment);
              },
          .pfnFree = [](void* self, void* memory) { static_cast<Pool*>(self)->free(memory); }};
}

// Returns the loader's `vkGetInstanceProcAddr`, or null if there is no loader. If the application
// has already initialised volk, the loader that it found is reused.
PFN_vkGetInstanceProcAddr find_loader() {
  return vkGetInstanceProcAddr != nullptr || volkInitialize() == VK_SUCCESS ? vkGetInstanceProcAddr
                                                                            : nullptr;
}

}  // namespace

Device::~Device() {
  if (own_instance_ == VK_NULL_HANDLE) return;
  if (handle_ != VK_NULL_HANDLE) api_.vkDestroyDevice(handle_, allocator());
  api_.vkDestroyInstance(own_instance_, allocator());
}

bool Device::open(const Options& options) {
  callbacks_ = callbacks_of(options.pool);
  const PFN_vkGetInstanceProcAddr loader =
      options.loader != nullptr ? options.loader : find_loader();
  if (loader == nullptr) return refuse("there is no Vulkan loader (libvulkan.so.1)");
  if (!options.shared_device)
    return create_instance(loader) && choose(options) && inspect() && create_device();

  const SharedDevice& shared = *options.shared_device;
  if (shared.instance == nullptr || shared.physical_device == nullptr || shared.device == nullptr ||
      shared.queue == nullptr)
    return refuse("the shared device lacks a handle");
  physical_ = shared.physical_device;
  handle_ = shared.device;
  queue_ = shared.queue;
  queue_family_ = shared.queue_family;
  api_.load(loader, shared.instance);
  api_.load(api_.vkGetDeviceProcAddr, handle_);
  return inspect();
}

bool Device::check(VkResult result, std::string_view call) const {
  if (result == VK_SUCCESS) return true;
  is_lost_ = is_lost_ || result == VK_ERROR_DEVICE_LOST;
  return refuse(call, ": ", to_string(result), " (VkResult ", static_cast<int>(result), ")");
}

bool Device::check_limit(std::string_view limit, std::uint64_t offered,
                         std::uint64_t needed) const {
  if (offered >= needed) return true;
  reason_ << "the plan needs a " << limit << " of " << needed << ", and " << Quoted{name()}
          << " offers " << offered;
  return false;
}

bool Device::create_instance(PFN_vkGetInstanceProcAddr loader) {
  if (loader(nullptr, "vkEnumerateInstanceVersion") == nullptr)
    return refuse("the Vulkan loader is older than 1.1");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Ingot",
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      loader(nullptr, "vkCreateInstance"))(&info, allocator(), &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return refuse(kNoDevice);
  if (!check(result, "vkCreateInstance")) return false;
  own_instance_ = instance;
  api_.load(loader, instance);
  return true;
}

bool Device::choose(const Options& options) {
  std::array<VkPhysicalDevice, 16> devices{};
  std::uint32_t count = devices.size();
  const VkResult result = api_.vkEnumeratePhysicalDevices(own_instance_, &count, devices.data());
  // The loader returns VK_ERROR_INITIALIZATION_FAILED if drivers are installed but none of them
  // finds its hardware.
  if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && count == 0))
    return refuse(kNoDevice);
  if (result != VK_INCOMPLETE && !check(result, "vkEnumeratePhysicalDevices")) return false;
  const std::optional<Choice> choice =
      choose_device(api_, std::span(devices).first(count), options, reason_);
  if (!choice) return false;
  physical_ = choice->device;
  queue_family_ = choice->queue_family;
  return true;
}

bool Device::inspect() {
  api_.vkGetPhysicalDeviceProperties(physical_, &properties_);
  api_.vkGetPhysicalDeviceMemoryProperties(physical_, &memory_);
  const auto families = queue_families(api_, physical_);
  if (properties_.apiVersion < VK_API_VERSION_1_1 ||
      api_.vkGetPhysicalDeviceProperties2 == nullptr || queue_family_ >= families.size() ||
      (families[queue_family_].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0)
    return refuse("the shared device does not offer Vulkan 1.1 with a compute queue");
  timestamp_bits_ = families[queue_family_].timestampValidBits;

  if (properties_.apiVersion >= VK_API_VERSION_1_2) {
    VkPhysicalDeviceDriverProperties driver{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                    .pNext = &driver};
    api_.vkGetPhysicalDeviceProperties2(physical_, &all);
    driver_ << driver.driverName << (driver.driverInfo[0] != 0 ? " " : "") << driver.driverInfo;
  } else {
    driver_ << "version " << properties_.driverVersion << " of vendor " << properties_.vendorID;
  }
  return check_limits();
}

// Vulkan guarantees all of these limits. They are checked anyway, because some drivers for small
// GPUs do not conform to the specification.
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

bool Device::create_device() {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family_,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  if (!create(handle_, "vkCreateDevice", api_.vkCreateDevice, physical_, &info, allocator()))
    return false;
  api_.load(api_.vkGetDeviceProcAddr, handle_);
  api_.vkGetDeviceQueue(handle_, queue_family_, 0, &queue_);
  return true;
}

}  // namespace ingot::vulkan
