#pragma once

#include <cstddef>
#include <span>

#include "runtime/vulkan/device.h"

namespace ingot::vulkan {

// Drivers trust a cache's bytes, and some crash on damaged ones. So the stored form starts with a
// seal, and a driver sees only what it wrote itself.
class PipelineCache {
 public:
  explicit PipelineCache(const Device& device) : device_(device) {}
  PipelineCache(const PipelineCache&) = delete;
  PipelineCache& operator=(const PipelineCache&) = delete;
  ~PipelineCache() { device_.destroy(&Api::vkDestroyPipelineCache, handle_); }

  bool open(std::span<const std::byte> stored);

  VkPipelineCache handle() const { return handle_; }
  bool took_stored() const { return took_stored_; }
  // A failure of these gives nothing, and is no reason to give the device up.
  std::size_t stored_bytes() const;
  std::span<std::byte> save(std::span<std::byte> room) const;

 private:
  const Device& device_;
  VkPipelineCache handle_ = VK_NULL_HANDLE;
  bool took_stored_ = false;
};

}  // namespace ingot::vulkan
