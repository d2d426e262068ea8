// `Program`, which turns a plan's shaders into Vulkan pipelines and records their dispatches.
#pragma once

#include <span>

#include "runtime/vulkan/buffer.h"
#include "runtime/vulkan/job.h"
#include "runtime/vulkan/transfer.h"

namespace ingot::vulkan {

using Mirrors = std::array<Mirror, kBindings>;

// The compute pipelines for a plan's shaders and for the transfer shader, with the descriptor sets
// that bind them to the plan's buffers. Every shader is rewritten to count its finished workgroups.
class Program {
 public:
  // `pipelines` must hold one null handle for each of the plan's shaders. `open` fills them in.
  Program(const Device& device, const fb::Plan& root, std::span<VkPipeline> pipelines)
      : device_(device), root_(root), pipelines_(pipelines) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // `open` uses `room` as scratch space for rewriting the shaders. `room` must have at least
  // `room_bytes()` bytes, and can be reused once `open` returns.
  std::size_t room_bytes() const;
  bool open(const Mirrors& mirrors, VkPipelineCache cache, std::span<std::byte> room);

  // `bind` records the binding of the descriptor set that all steps share. `dispatch` then records
  // the dispatch of step `index`.
  void bind(VkCommandBuffer commands) const;
  void dispatch(VkCommandBuffer commands, const Job& job, const ScheduledStep& step,
                std::uint32_t index) const;
  // Records a dispatch that copies data along `kRoutes[route]`. This changes the bound descriptor
  // set, so `bind` must be called again before the next step is dispatched.
  void transfer(VkCommandBuffer commands, std::uint32_t route, const Transfer& transfer) const;

  // Returns the index of the workgroup counter for `kRoutes[route]`. Step i uses counter i, and the
  // counters of the routes follow those of the steps.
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
  // `transfer_pipeline_` is null if the plan needs no transfers. An element of `route_sets_` is
  // null if its route needs a staging buffer and there is none.
  VkPipeline transfer_pipeline_ = VK_NULL_HANDLE;
  std::array<VkDescriptorSet, kRoutes.size()> route_sets_{};
};

}  // namespace ingot::vulkan
