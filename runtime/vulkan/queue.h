// `Queue`, which records command buffers and submits them synchronously.
#pragma once

#include <cstdint>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// Allocates and records command buffers, and submits them to the device one at a time.
class Queue {
 public:
  explicit Queue(const Device& device) : device_(device) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  // Waits for any submission that is still running. The queue must therefore be destroyed before
  // the buffers and pipelines that a submission uses.
  ~Queue();

  bool open(std::uint32_t timeout_ms);

  // Starts a new recording in `commands`. If `commands` is null, allocates a command buffer first.
  bool begin(VkCommandBuffer& commands) const;
  // Finishes the recording. On failure, sets `commands` to null; the command pool frees the
  // abandoned buffer when the queue is destroyed.
  bool end(VkCommandBuffer& commands) const;
  // Records a memory barrier between all earlier and all later commands. If `is_last` is true, the
  // barrier also orders the earlier commands before the host's reads and writes.
  void barrier(VkCommandBuffer commands, bool is_last = false) const;

  // Submits `commands`, and waits until they finish or the timeout expires.
  bool run(VkCommandBuffer commands);
  // Returns true if `run` submitted its commands but failed to wait for them, so the device may
  // still be executing them.
  bool is_busy() const { return is_busy_; }

 private:
  const Device& device_;
  std::uint64_t timeout_ns_ = 0;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  bool is_busy_ = false;
};

}  // namespace ingot::vulkan
