#pragma once

#include <span>

#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/interface.h"
#include "runtime/vulkan/schedule.h"

namespace ingot::vulkan {

using Mirrors = std::array<Mirror, kBindings>;

// A plan's shaders as pipelines, bound to its buffers.
class Program {
 public:
  // `pipelines` has a null handle for each of the plan's shaders.
  Program(const Device& device, const fb::Plan& root, std::span<VkPipeline> pipelines)
      : device_(device), root_(root), pipelines_(pipelines) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  bool open(const Mirrors& mirrors, VkPipelineCache cache);

  // Records what the dispatches share, and one of them.
  void bind(VkCommandBuffer commands) const;
  void dispatch(VkCommandBuffer commands, const ScheduledStep& step, std::uint32_t index) const;

 private:
  bool create_layouts();
  bool create_set(const Mirrors& mirrors);
  bool create_pipeline(const fb::Shader& shader, VkPipelineCache cache, VkPipeline& pipeline) const;

  const Device& device_;
  const fb::Plan& root_;
  std::span<VkPipeline> pipelines_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
};

}  // namespace ingot::vulkan
