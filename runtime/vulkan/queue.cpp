// Implements `Queue` with one command pool and one fence.
#include "runtime/vulkan/queue.h"

namespace ingot::vulkan {

Queue::~Queue() {
  if (is_busy_) device_.api().vkWaitForFences(device_.handle(), 1, &fence_, VK_TRUE, UINT64_MAX);
  device_.destroy(&Api::vkDestroyFence, fence_);
  device_.destroy(&Api::vkDestroyCommandPool, pool_);
}

bool Queue::open(std::uint32_t timeout_ms) {
  timeout_ns_ = std::uint64_t{timeout_ms} * 1'000'000;
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = device_.queue_family()};
  const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  return INGOT_VK_CREATE(device_, pool_, vkCreateCommandPool, &pool, device_.allocator()) &&
         INGOT_VK_CREATE(device_, fence_, vkCreateFence, &fence, device_.allocator());
}

bool Queue::begin(VkCommandBuffer& commands) const {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_,
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  return (commands != VK_NULL_HANDLE ||
          INGOT_VK_CREATE(device_, commands, vkAllocateCommandBuffers, &info)) &&
         INGOT_VK_CALL(device_, vkBeginCommandBuffer, commands, &begin);
}

bool Queue::end(VkCommandBuffer& commands) const {
  if (INGOT_VK_CALL(device_, vkEndCommandBuffer, commands)) return true;
  commands = VK_NULL_HANDLE;
  return false;
}

void Queue::barrier(VkCommandBuffer commands, bool is_last) const {
  VkPipelineStageFlags stages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = kWrites,
      .dstAccessMask = kWrites | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT};
  const VkPipelineStageFlags before = stages;
  if (is_last) {
    stages |= VK_PIPELINE_STAGE_HOST_BIT;
    barrier.dstAccessMask |= VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
  }
  device_.api().vkCmdPipelineBarrier(commands, before, stages, 0, 1, &barrier, 0, nullptr, 0,
                                     nullptr);
}

bool Queue::run(VkCommandBuffer commands) {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  if (!INGOT_VK_CALL(device_, vkResetFences, device_.handle(), 1, &fence_) ||
      !INGOT_VK_CALL(device_, vkQueueSubmit, device_.queue(), 1, &info, fence_))
    return false;
  is_busy_ =
      !INGOT_VK_CALL(device_, vkWaitForFences, device_.handle(), 1, &fence_, VK_TRUE, timeout_ns_);
  return !is_busy_;
}

}  // namespace ingot::vulkan
