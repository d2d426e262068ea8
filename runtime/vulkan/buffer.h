#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// A buffer in memory of its own.
class Buffer {
 public:
  enum class Place : std::uint8_t { kUnified, kDevice, kHost };

  explicit Buffer(const Device& device) : device_(device) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  bool open(std::size_t bytes, Place place);

  VkBuffer handle() const { return handle_; }
  // Empty in the device's memory.
  std::span<std::byte> bytes() const { return bytes_; }

  // The memory need not be coherent: flush after the host writes, and invalidate before it reads.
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

// Whether shaders run at full speed in memory that the host maps.
bool has_unified_memory(const Device& device);

// A region as the shaders and the host each see it: in one buffer, or in two with copies between.
class Mirror {
 public:
  explicit Mirror(const Device& device) : device_(device), bound_(device) {}

  // Makes room for at least `bytes`, in multiples of kAlignment and never none.
  bool open(std::size_t bytes, bool is_staged);
  // For a region that the host is done with.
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
