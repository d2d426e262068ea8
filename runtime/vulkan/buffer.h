#pragma once

#include <cstddef>
#include <span>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// A storage buffer in memory that stays mapped.
class Buffer {
 public:
  explicit Buffer(const Device& device) : device_(device) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  // Makes room for at least `bytes`, in whole words and never none.
  bool open(std::size_t bytes);

  VkBuffer handle() const { return handle_; }
  std::span<std::byte> bytes() const { return bytes_; }

  // The memory need not be coherent: flush after the host writes, and invalidate before it reads.
  bool flush() const;
  bool invalidate() const;

 private:
  bool allocate();
  VkMappedMemoryRange whole() const;

  const Device& device_;
  VkBuffer handle_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  std::span<std::byte> bytes_;
};

}  // namespace ingot::vulkan
