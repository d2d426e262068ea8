#pragma once

#include <cstdint>
#include <optional>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// Timestamps between steps: mark i is before step i, and after the one before it.
class Stopwatch {
 public:
  explicit Stopwatch(const Device& device) : device_(device) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { device_.destroy(&Api::vkDestroyQueryPool, pool_); }

  bool open(std::uint32_t steps);
  bool works() const { return pool_ != VK_NULL_HANDLE; }

  // These require one that works.
  void start(VkCommandBuffer commands, Range steps) const;
  void mark(VkCommandBuffer commands, std::uint32_t step) const;
  // After the commands are done. Nothing if the call fails.
  std::optional<std::uint64_t> nanoseconds(std::uint32_t step) const;

 private:
  const Device& device_;
  VkQueryPool pool_ = VK_NULL_HANDLE;
};

}  // namespace ingot::vulkan
