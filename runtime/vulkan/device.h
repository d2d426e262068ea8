// Finds the Vulkan loader, and opens an instance, a logical device and a compute queue.
#pragma once

#include <ingot/text.h>
#include <ingot/vulkan.h>

#include <array>
#include <string_view>

#include "runtime/vulkan/api.h"

namespace ingot::vulkan {

// An open Vulkan device. This class and the classes that use it follow two conventions. A function
// that returns false has already written an explanation to the `reason` buffer. A destructor is
// safe to run after `open` has failed part of the way through.
class Device {
 public:
  explicit Device(TextBuffer& reason) : reason_(reason) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // Opens the best device that `options` accepts, or adopts the application's shared device.
  bool open(const Options& options);

  // Returns true if `result` is VK_SUCCESS. Otherwise records the failure of the Vulkan function
  // named `call` as the reason, unless an earlier failure has already been recorded.
  bool check(VkResult result, std::string_view call) const;
  // Calls `function`, a Vulkan function that returns a new handle through its last parameter.
  // Vulkan leaves that output undefined on failure, so `handle` is assigned only on success.
  template <typename Handle, typename Function, typename... Args>
  bool create(Handle& handle, std::string_view call, Function function, Args... args) const {
    Handle made{};
    if (!check(function(args..., &made), call)) return false;
    handle = made;
    return true;
  }
  template <typename Function, typename Handle>
  void destroy(Function Api::* function, Handle handle) const {
    if (handle != VK_NULL_HANDLE) (api_.*function)(handle_, handle, allocator());
  }
  // Returns true if `offered`, the value of the device limit named `limit`, is at least `needed`.
  bool check_limit(std::string_view limit, std::uint64_t offered, std::uint64_t needed) const;
  // Records the concatenation of `why` as the reason for failure, unless a reason has already been
  // recorded. Always returns false.
  template <typename... Parts>
  bool refuse(const Parts&... why) const {
    if (reason_.view().empty()) (reason_ << ... << why);
    return false;
  }
  // Returns true once any call has reported VK_ERROR_DEVICE_LOST. Later calls may appear to
  // succeed, but the contents of the device's memory can no longer be trusted.
  bool is_lost() const { return is_lost_; }

  VkDevice handle() const { return handle_; }
  const Api& api() const { return api_; }
  const VkAllocationCallbacks* allocator() const {
    return callbacks_.pUserData != nullptr ? &callbacks_ : nullptr;
  }
  VkQueue queue() const { return queue_; }
  std::uint32_t queue_family() const { return queue_family_; }
  std::uint32_t timestamp_bits() const { return timestamp_bits_; }
  std::string_view name() const { return properties_.deviceName; }
  std::string_view driver() const { return driver_.view(); }
  const VkPhysicalDeviceProperties& properties() const { return properties_; }
  const VkPhysicalDeviceLimits& limits() const { return properties_.limits; }
  const VkPhysicalDeviceMemoryProperties& memory() const { return memory_; }

 private:
  bool create_instance(PFN_vkGetInstanceProcAddr loader);
  bool choose(const Options& options);
  bool inspect();
  bool check_limits() const;
  bool create_device();

  TextBuffer& reason_;
  mutable bool is_lost_ = false;
  Api api_;
  VkAllocationCallbacks callbacks_{};
  // The instance that this object created, or null if it uses the application's shared device.
  VkInstance own_instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties_{};
  VkPhysicalDeviceMemoryProperties memory_{};
  std::array<char, 96> driver_storage_{};
  TextBuffer driver_{driver_storage_};
  VkDevice handle_ = VK_NULL_HANDLE;
  std::uint32_t queue_family_ = 0;
  std::uint32_t timestamp_bits_ = 0;
  VkQueue queue_ = VK_NULL_HANDLE;
};

// INGOT_VK_CALL calls a Vulkan function through `Device::check`, and INGOT_VK_CREATE calls one
// through `Device::create`. Both pass on the function's name for use in the error message.
#define INGOT_VK_CALL(device, function, ...) \
  (device).check((device).api().function(__VA_ARGS__), #function)
#define INGOT_VK_CREATE(device, result, function, ...) \
  (device).create(result, #function, (device).api().function, (device).handle(), __VA_ARGS__)

}  // namespace ingot::vulkan
