// Saves and restores the driver's compiled shaders.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// A Vulkan pipeline cache that is safe to restore from storage. Drivers trust cache data, and some
// crash if it is damaged. The stored form therefore starts with a header, called the seal, that
// holds a checksum and identifies the device and driver. The driver gets the data only if the seal
// matches.
class PipelineCache {
 public:
  explicit PipelineCache(const Device& device) : device_(device) {}
  PipelineCache(const PipelineCache&) = delete;
  PipelineCache& operator=(const PipelineCache&) = delete;
  ~PipelineCache() { device_.destroy(&Api::vkDestroyPipelineCache, handle_); }

  bool open(std::span<const std::byte> stored);

  VkPipelineCache handle() const { return handle_; }
  bool took_stored() const { return took_stored_; }
  // On failure, `stored_bytes` returns zero and `save` returns an empty span. Such a failure does
  // not stop the backend from using the device.
  std::size_t stored_bytes() const;
  std::span<std::byte> save(std::span<std::byte> room) const;

 private:
  const Device& device_;
  VkPipelineCache handle_ = VK_NULL_HANDLE;
  bool took_stored_ = false;
};

}  // namespace ingot::vulkan
