#pragma once

#include <span>

#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/interface.h"
#include "runtime/vulkan/schedule.h"

namespace ingot::vulkan {

using Buffers = std::array<Buffer, kBindings>;

// A plan's shaders as pipelines, bound to its buffers.
class Program {
 public:
  // `pipelines` has a null handle for each of the plan's shaders.
  Program(const Device& device, const fb::Plan& root, std::span<VkPipeline> pipelines)
      : device_(device), root_(root), pipelines_(pipelines) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  bool open(const Buffers& buffers);

  // Records part of a segment, so that the host can read the results when the commands are done.
  bool record(VkCommandBuffer commands, std::span<const ScheduledStep> steps, Range range) const;

 private:
  bool create_layouts();
  bool bind(const Buffers& buffers);
  bool create_pipeline(const fb::Shader& shader, VkPipeline& pipeline) const;
  void await_shaders(VkCommandBuffer commands, VkPipelineStageFlags stage,
                     VkAccessFlags access) const;

  const Device& device_;
  const fb::Plan& root_;
  std::span<VkPipeline> pipelines_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
};

}  // namespace ingot::vulkan
