#include "runtime/vulkan/buffer.h"

#include <algorithm>
#include <array>

#include "kernels/common/tiling.h"

namespace ingot::vulkan {
namespace {

constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
// Best first. Vulkan guarantees every buffer a type that the host can map.
constexpr std::array kPreferences{kVisible | kLocal | kCached, kVisible | kLocal,
                                  kVisible | kCached, kVisible};
// A type with any other property needs a feature that the device was not opened with.
constexpr VkMemoryPropertyFlags kIgnored = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

}  // namespace

Buffer::~Buffer() {
  if (handle_ == VK_NULL_HANDLE) return;
  device_.api().vkDestroyBuffer(device_.handle(), handle_, nullptr);
  device_.api().vkFreeMemory(device_.handle(), memory_, nullptr);
}

bool Buffer::open(std::size_t bytes) {
  bytes = round_up(std::max<std::size_t>(bytes, 1), kAlignment);
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = bytes,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  void* mapping = nullptr;
  if (!device_.check_limit("maxStorageBufferRange", device_.limits().maxStorageBufferRange,
                           bytes) ||
      !INGOT_VK_CREATE(device_, handle_, vkCreateBuffer, &info, nullptr) || !allocate() ||
      !INGOT_VK_CALL(device_, vkBindBufferMemory, device_.handle(), handle_, memory_, 0) ||
      !INGOT_VK_CREATE(device_, mapping, vkMapMemory, memory_, VkDeviceSize{0}, VK_WHOLE_SIZE,
                       0U)) {
    return false;
  }
  bytes_ = {static_cast<std::byte*>(mapping), bytes};
  return true;
}

// The best type may have a small heap, as a discrete GPU's mapped window does, so this tries them
// all.
bool Buffer::allocate() {
  VkMemoryRequirements needs;
  device_.api().vkGetBufferMemoryRequirements(device_.handle(), handle_, &needs);
  const VkPhysicalDeviceMemoryProperties& offered = device_.memory();
  VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (const VkMemoryPropertyFlags wanted : kPreferences) {
    for (std::uint32_t i = 0; i < offered.memoryTypeCount; ++i) {
      const VkMemoryType& type = offered.memoryTypes[i];
      if ((needs.memoryTypeBits >> i & 1) == 0 || (type.propertyFlags & ~kIgnored) != wanted ||
          offered.memoryHeaps[type.heapIndex].size < needs.size) {
        continue;
      }
      const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.size,
                                      .memoryTypeIndex = i};
      result = device_.api().vkAllocateMemory(device_.handle(), &info, nullptr, &memory_);
      if (result == VK_SUCCESS) return true;
      memory_ = VK_NULL_HANDLE;
    }
  }
  return device_.check(result, "vkAllocateMemory");
}

VkMappedMemoryRange Buffer::whole() const {
  return {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, .memory = memory_, .size = VK_WHOLE_SIZE};
}

bool Buffer::flush() const {
  const VkMappedMemoryRange range = whole();
  return INGOT_VK_CALL(device_, vkFlushMappedMemoryRanges, device_.handle(), 1, &range);
}

bool Buffer::invalidate() const {
  const VkMappedMemoryRange range = whole();
  return INGOT_VK_CALL(device_, vkInvalidateMappedMemoryRanges, device_.handle(), 1, &range);
}

}  // namespace ingot::vulkan
