#pragma once

#include <cstdint>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// Command buffers, and one submit at a time.
class Queue {
 public:
  explicit Queue(const Device& device) : device_(device) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  // Waits for a submit that is still under way, so it must go before what that uses.
  ~Queue();

  bool open(std::uint32_t timeout_ms);

  // Starts recording afresh, and first allocates the buffer if it is null.
  bool begin(VkCommandBuffer& commands) const;
  // A failure abandons the buffer to the pool.
  bool end(VkCommandBuffer& commands) const;
  // Orders all that was recorded before it with all that follows, the host's accesses too if asked.
  void barrier(VkCommandBuffer commands, bool is_last = false) const;

  // Submits and waits.
  bool run(VkCommandBuffer commands);
  // After a failure: whether the commands may have begun.
  bool is_busy() const { return is_busy_; }

 private:
  const Device& device_;
  std::uint64_t timeout_ns_ = 0;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  bool is_busy_ = false;
};

}  // namespace ingot::vulkan
