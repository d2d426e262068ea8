#pragma once

#include <span>

#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/job.h"
#include "runtime/vulkan/transfer.h"

namespace ingot::vulkan {

using Mirrors = std::array<Mirror, kBindings>;

// A plan's shaders and the transfer shader as pipelines, bound to the plan's buffers. Each counts
// its finished workgroups.
class Program {
 public:
  // `pipelines` has a null handle for each of the plan's shaders.
  Program(const Device& device, const fb::Plan& root, std::span<VkPipeline> pipelines)
      : device_(device), root_(root), pipelines_(pipelines) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // The modules are rewritten in `room`, which must have `room_bytes()` and is free afterwards.
  std::size_t room_bytes() const;
  bool open(const Mirrors& mirrors, VkPipelineCache cache, std::span<std::byte> room);

  // Records what the steps' dispatches share, and one of them.
  void bind(VkCommandBuffer commands) const;
  void dispatch(VkCommandBuffer commands, const Job& job, const ScheduledStep& step,
                std::uint32_t index) const;
  // Records a transfer along one of kRoutes. Steps must be bound again after it.
  void transfer(VkCommandBuffer commands, std::uint32_t route, const Transfer& transfer) const;

  // A step's counter has the step's number, and those of the routes follow.
  std::uint32_t counter_of_route(std::uint32_t route) const {
    return root_.steps()->size() + route;
  }

 private:
  bool create_layouts();
  bool create_sets(const Mirrors& mirrors);
  bool create_set(std::span<const VkBuffer> buffers, VkDescriptorSet& set) const;
  bool create_pipeline(std::span<const std::uint32_t> shader, VkPipelineCache cache,
                       std::span<std::byte> room, VkPipeline& pipeline) const;

  const Device& device_;
  const fb::Plan& root_;
  std::span<VkPipeline> pipelines_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  // Null if nothing is ever transferred, or not along that route.
  VkPipeline transfer_pipeline_ = VK_NULL_HANDLE;
  std::array<VkDescriptorSet, kRoutes.size()> route_sets_{};
};

}  // namespace ingot::vulkan
