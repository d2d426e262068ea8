// `Stopwatch`, which measures the time that each step takes on the GPU.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// Times steps with Vulkan timestamp queries. Timestamp i is written between step i - 1 and step i.
class Stopwatch {
 public:
  explicit Stopwatch(const Device& device) : device_(device) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { device_.destroy(&Api::vkDestroyQueryPool, pool_); }

  bool open(std::uint32_t steps);
  bool works() const { return pool_ != VK_NULL_HANDLE; }

  // `start` resets the timestamps of `steps` and records the first one. `mark` records the
  // timestamp before `step`. Both require `works()` to be true.
  void start(VkCommandBuffer commands, Range steps) const;
  void mark(VkCommandBuffer commands, std::uint32_t step) const;
  // Returns the duration of `step`, or nothing if the query fails. The submission must have
  // finished.
  std::optional<std::uint64_t> nanoseconds(std::uint32_t step) const;

 private:
  const Device& device_;
  VkQueryPool pool_ = VK_NULL_HANDLE;
};

}  // namespace ingot::vulkan
