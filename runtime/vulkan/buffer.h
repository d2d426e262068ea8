// Vulkan buffers for a plan's memory regions, with staging buffers where the host needs them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// A Vulkan buffer with its own device memory allocation.
class Buffer {
 public:
  enum class Place : std::uint8_t { kUnified, kDevice, kHost };

  explicit Buffer(const Device& device) : device_(device) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  bool open(std::size_t bytes, Place place);

  VkBuffer handle() const { return handle_; }
  // Returns the host's mapping of the buffer. It is empty for `Place::kDevice`, which is not
  // mapped.
  std::span<std::byte> bytes() const { return bytes_; }

  // The memory may not be host-coherent, so call `flush` after the host writes to the buffer, and
  // `invalidate` before the host reads from it.
  bool flush() const;
  bool invalidate() const;

 private:
  bool allocate(Place place);
  VkMappedMemoryRange whole() const;

  const Device& device_;
  VkBuffer handle_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  std::span<std::byte> bytes_;
};

// Returns true if the device has memory that the host can map and that shaders access at full
// speed.
bool has_unified_memory(const Device& device);

// One memory region that both the shaders and the host need to access. With unified memory, it is a
// single mapped buffer. Otherwise it is a device buffer for the shaders (`bound`) and a staging
// buffer for the host (`host`), and data must be copied between the two.
class Mirror {
 public:
  explicit Mirror(const Device& device) : device_(device), bound_(device) {}

  // Creates the buffers. Their size is `bytes` rounded up to a nonzero multiple of kAlignment.
  bool open(std::size_t bytes, bool is_staged);
  // Frees the staging buffer. Call this once the host no longer needs to access the region.
  void drop_staging() { staging_.reset(); }

  VkBuffer bound() const { return bound_.handle(); }
  const Buffer& host() const { return staging_ ? *staging_ : bound_; }
  bool is_staged() const { return staging_.has_value(); }

 private:
  const Device& device_;
  Buffer bound_;
  std::optional<Buffer> staging_;
};

}  // namespace ingot::vulkan
