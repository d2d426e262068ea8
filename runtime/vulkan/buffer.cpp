// Creates Vulkan buffers and chooses a memory type for each.
#include "runtime/vulkan/buffer.h"

#include <algorithm>
#include <array>

#include "base/rounding.h"

namespace ingot::vulkan {
namespace {

constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
// Host coherence is the only property that is ignored when memory types are compared. A type with a
// property not named here is never chosen, because it needs a device feature that is not enabled.
constexpr VkMemoryPropertyFlags kIgnored = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

// Returns the acceptable memory properties for `place`, best first. Every list includes
// host-visible memory, which Vulkan guarantees to be available for any buffer.
std::array<VkMemoryPropertyFlags, 5> preferences(Buffer::Place place) {
  constexpr VkMemoryPropertyFlags kBoth = kVisible | kLocal;
  if (place == Buffer::Place::kDevice)
    return {kLocal, kBoth, kBoth | kCached, kVisible, kVisible | kCached};
  if (place == Buffer::Place::kHost)
    return {kVisible | kCached, kVisible, kBoth | kCached, kBoth, kBoth};
  return {kBoth | kCached, kBoth, kVisible | kCached, kVisible, kVisible};
}

}  // namespace

Buffer::~Buffer() {
  device_.destroy(&Api::vkDestroyBuffer, handle_);
  device_.destroy(&Api::vkFreeMemory, memory_);
}

bool Buffer::open(std::size_t bytes, Place place) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = bytes,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (!INGOT_VK_CREATE(device_, handle_, vkCreateBuffer, &info, device_.allocator()) ||
      !allocate(place) ||
      !INGOT_VK_CALL(device_, vkBindBufferMemory, device_.handle(), handle_, memory_, 0))
    return false;
  if (place == Place::kDevice) return true;
  void* mapping = nullptr;
  if (!INGOT_VK_CREATE(device_, mapping, vkMapMemory, memory_, VkDeviceSize{0}, VK_WHOLE_SIZE, 0U))
    return false;
  bytes_ = {static_cast<std::byte*>(mapping), bytes};
  return true;
}

// Tries every acceptable memory type in order of preference, because the heap of the best type may
// be too small or already full.
bool Buffer::allocate(Place place) {
  VkMemoryRequirements needs;
  device_.api().vkGetBufferMemoryRequirements(device_.handle(), handle_, &needs);
  const VkPhysicalDeviceMemoryProperties& offered = device_.memory();
  VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (const VkMemoryPropertyFlags wanted : preferences(place)) {
    for (std::uint32_t i = 0; i < offered.memoryTypeCount; ++i) {
      const VkMemoryType& type = offered.memoryTypes[i];
      if ((needs.memoryTypeBits >> i & 1) == 0 || (type.propertyFlags & ~kIgnored) != wanted ||
          offered.memoryHeaps[type.heapIndex].size < needs.size) {
        continue;
      }
      const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.size,
                                      .memoryTypeIndex = i};
      result =
          device_.api().vkAllocateMemory(device_.handle(), &info, device_.allocator(), &memory_);
      if (result == VK_SUCCESS) return true;
      memory_ = VK_NULL_HANDLE;
      if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY) return device_.check(result, "vkAllocateMemory");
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

// A discrete GPU never counts as unified. The host may be able to map its memory, but would read
// that memory very slowly.
bool has_unified_memory(const Device& device) {
  const std::span types(device.memory().memoryTypes, device.memory().memoryTypeCount);
  return device.properties().deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
         std::ranges::any_of(types, [](const VkMemoryType& type) {
           return (type.propertyFlags & (kVisible | kLocal)) == (kVisible | kLocal);
         });
}

bool Mirror::open(std::size_t bytes, bool is_staged) {
  using enum Buffer::Place;
  bytes = round_up(std::max<std::size_t>(bytes, 1), kAlignment);
  return device_.check_limit("maxStorageBufferRange", device_.limits().maxStorageBufferRange,
                             bytes) &&
         bound_.open(bytes, is_staged ? kDevice : kUnified) &&
         (!is_staged || staging_.emplace(device_).open(bytes, kHost));
}

}  // namespace ingot::vulkan
