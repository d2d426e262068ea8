// From the loader to a compute queue.
#pragma once

#include <ingot/text.h>
#include <ingot/vulkan.h>

#include <array>
#include <string_view>

#include "runtime/vulkan/api.h"

namespace ingot::vulkan {

// Here and in the classes built on it, a function that returns false has written the reason, and a
// destructor copes with an object that was only partly opened.
class Device {
 public:
  explicit Device(TextBuffer& reason) : reason_(reason) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // Takes the most capable device that the options accept.
  bool open(const Options& options);

  // Whether the named call succeeded. The first failure is the reason.
  bool check(VkResult result, std::string_view call) const;
  // Calls a function whose last parameter receives a handle. A failed call leaves that undefined,
  // so `handle` is written only on success.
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
  // Whether the named limit is enough.
  bool check_limit(std::string_view limit, std::uint64_t offered, std::uint64_t needed) const;
  // Returns false. The parts become the reason, unless there already is one.
  template <typename... Parts>
  bool refuse(const Parts&... why) const {
    if (reason_.view().empty()) (reason_ << ... << why);
    return false;
  }
  // A lost device's calls may seem to succeed, but its memory means nothing.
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
  // Null if the device is the application's.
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

// A function of the device, and `Device::create` with one, by the name that a failure will report.
#define INGOT_VK_CALL(device, function, ...) \
  (device).check((device).api().function(__VA_ARGS__), #function)
#define INGOT_VK_CREATE(device, result, function, ...) \
  (device).create(result, #function, (device).api().function, (device).handle(), __VA_ARGS__)

}  // namespace ingot::vulkan
