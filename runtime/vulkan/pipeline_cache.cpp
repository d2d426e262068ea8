// Writes and checks the seal, the header that protects a stored pipeline cache.
#include "runtime/vulkan/pipeline_cache.h"

#include <ingot/crc32.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace ingot::vulkan {
namespace {

struct Seal {
  std::uint32_t bytes = 0;
  std::uint32_t checksum = 0;
  std::uint32_t vendor = 0;
  std::uint32_t device = 0;
  std::uint32_t driver_version = 0;
  std::uint32_t pointer_bytes = sizeof(void*);
  std::array<std::uint8_t, VK_UUID_SIZE> uuid{};

  bool operator==(const Seal&) const = default;
};

Seal seal_of(const VkPhysicalDeviceProperties& device, std::span<const std::byte> data) {
  return {.bytes = static_cast<std::uint32_t>(data.size()),
          .checksum = crc32(data),
          .vendor = device.vendorID,
          .device = device.deviceID,
          .driver_version = device.driverVersion,
          .uuid = std::to_array(device.pipelineCacheUUID)};
}

// Returns the driver's cache data from `stored`, or an empty span if the seal does not match.
// `stored` may be longer than the cache, so a whole flash partition can be passed.
std::span<const std::byte> unseal(const VkPhysicalDeviceProperties& device,
                                  std::span<const std::byte> stored) {
  Seal seal;
  if (stored.size() < sizeof seal) return {};
  std::memcpy(&seal, stored.data(), sizeof seal);
  const auto data =
      stored.subspan(sizeof seal, std::min<std::size_t>(seal.bytes, stored.size() - sizeof seal));
  return seal == seal_of(device, data) ? data : std::span<const std::byte>();
}

}  // namespace

bool PipelineCache::open(std::span<const std::byte> stored) {
  const std::span<const std::byte> data = unseal(device_.properties(), stored);
  took_stored_ = !data.empty();
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = data.size(),
                                       .pInitialData = data.data()};
  return INGOT_VK_CREATE(device_, handle_, vkCreatePipelineCache, &info, device_.allocator());
}

std::size_t PipelineCache::stored_bytes() const {
  std::size_t bytes = 0;
  const VkResult result =
      device_.api().vkGetPipelineCacheData(device_.handle(), handle_, &bytes, nullptr);
  return result == VK_SUCCESS ? sizeof(Seal) + bytes : 0;
}

std::span<std::byte> PipelineCache::save(std::span<std::byte> room) const {
  if (room.size() <= sizeof(Seal)) return {};
  const std::span<std::byte> data = room.subspan(sizeof(Seal));
  std::size_t bytes = data.size();
  if (device_.api().vkGetPipelineCacheData(device_.handle(), handle_, &bytes, data.data()) !=
      VK_SUCCESS)
    return {};
  const Seal seal = seal_of(device_.properties(), data.first(bytes));
  std::memcpy(room.data(), &seal, sizeof seal);
  return room.first(sizeof seal + bytes);
}

}  // namespace ingot::vulkan
