// From the loader to a compute queue.
#pragma once

#include <ingot/text.h>
#include <ingot/vulkan.h>
#include <volk.h>

#include <string_view>

namespace ingot::vulkan {

// Here and in the classes built on it, a function that returns false has written the reason, and a
// destructor copes with an object that was only partly opened.
class Device {
 public:
  explicit Device(TextSink& reason) : reason_(reason) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // Takes the most capable device that the options accept.
  bool open(const Options& options);

  // Whether the named call succeeded.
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
  // Whether the named limit is enough.
  bool check_limit(std::string_view limit, std::uint64_t offered, std::uint64_t needed) const;

  VkDevice handle() const { return handle_; }
  const VolkDeviceTable& api() const { return api_; }
  VkQueue queue() const { return queue_; }
  std::uint32_t queue_family() const { return queue_family_; }
  std::string_view name() const { return properties_.deviceName; }
  const VkPhysicalDeviceLimits& limits() const { return properties_.limits; }
  const VkPhysicalDeviceMemoryProperties& memory() const { return memory_; }

 private:
  bool create_instance();
  bool choose(const Options& options);
  bool check_limits() const;
  bool create_queue();
  bool refuse(std::string_view why) const;

  TextSink& reason_;
  VkInstance instance_ = VK_NULL_HANDLE;
  // volk's instance functions are global, and belong to the instance made last.
  PFN_vkDestroyInstance destroy_instance_ = nullptr;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties_{};
  VkPhysicalDeviceMemoryProperties memory_{};
  VkDevice handle_ = VK_NULL_HANDLE;
  VolkDeviceTable api_{};
  std::uint32_t queue_family_ = 0;
  VkQueue queue_ = VK_NULL_HANDLE;
};

// A function of the device, and `Device::create` with one, by the name that a failure will report.
#define INGOT_VK_CALL(device, function, ...) \
  (device).check((device).api().function(__VA_ARGS__), #function)
#define INGOT_VK_CREATE(device, result, function, ...) \
  (device).create(result, #function, (device).api().function, (device).handle(), __VA_ARGS__)

}  // namespace ingot::vulkan
