// A table of pointers to every Vulkan function that the backend calls. The backend does not use
// volk's global function pointers, because the application may have loaded those for its own Vulkan
// instance.
#pragma once

#include <volk.h>

// clang-format off
#define INGOT_VK_INSTANCE_FUNCTIONS(X) \
  X(vkDestroyInstance) X(vkEnumeratePhysicalDevices) X(vkGetPhysicalDeviceProperties) \
  X(vkGetPhysicalDeviceProperties2) X(vkGetPhysicalDeviceMemoryProperties) \
  X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkCreateDevice) X(vkDestroyDevice) \
  X(vkGetDeviceProcAddr)

#define INGOT_VK_DEVICE_FUNCTIONS(X) \
  X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory) \
  X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkCmdBindDescriptorSets) X(vkCmdBindPipeline) \
  X(vkCmdCopyBuffer) X(vkCmdDispatch) X(vkCmdPipelineBarrier) X(vkCmdPushConstants) \
  X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp) X(vkCreateBuffer) X(vkCreateCommandPool) \
  X(vkCreateComputePipelines) X(vkCreateDescriptorPool) X(vkCreateDescriptorSetLayout) \
  X(vkCreateFence) X(vkCreatePipelineCache) X(vkCreatePipelineLayout) X(vkCreateQueryPool) \
  X(vkCreateShaderModule) X(vkDestroyBuffer) X(vkDestroyCommandPool) X(vkDestroyDescriptorPool) \
  X(vkDestroyDescriptorSetLayout) X(vkDestroyFence) X(vkDestroyPipeline) \
  X(vkDestroyPipelineCache) X(vkDestroyPipelineLayout) X(vkDestroyQueryPool) \
  X(vkDestroyShaderModule) X(vkEndCommandBuffer) X(vkFlushMappedMemoryRanges) X(vkFreeMemory) \
  X(vkGetBufferMemoryRequirements) X(vkGetDeviceQueue) X(vkGetPipelineCacheData) \
  X(vkGetQueryPoolResults) X(vkInvalidateMappedMemoryRanges) X(vkMapMemory) X(vkQueueSubmit) \
  X(vkResetFences) X(vkUpdateDescriptorSets) X(vkWaitForFences)
// clang-format on

namespace ingot::vulkan {

struct Api {
#define INGOT_VK_MEMBER(name) PFN_##name name = nullptr;
  INGOT_VK_INSTANCE_FUNCTIONS(INGOT_VK_MEMBER)
  INGOT_VK_DEVICE_FUNCTIONS(INGOT_VK_MEMBER)
#undef INGOT_VK_MEMBER

#define INGOT_VK_LOAD(name) name = reinterpret_cast<PFN_##name>(find(owner, #name));
  void load(PFN_vkGetInstanceProcAddr find, VkInstance owner) {
    INGOT_VK_INSTANCE_FUNCTIONS(INGOT_VK_LOAD)
  }
  void load(PFN_vkGetDeviceProcAddr find, VkDevice owner) {
    INGOT_VK_DEVICE_FUNCTIONS(INGOT_VK_LOAD)
  }
#undef INGOT_VK_LOAD
};

}  // namespace ingot::vulkan
