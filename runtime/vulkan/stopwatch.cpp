// Records and reads Vulkan timestamp queries.
#include "runtime/vulkan/stopwatch.h"

#include <array>

namespace ingot::vulkan {

bool Stopwatch::open(std::uint32_t steps) {
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = steps + 1};
  return device_.timestamp_bits() == 0 ||
         INGOT_VK_CREATE(device_, pool_, vkCreateQueryPool, &info, device_.allocator());
}

void Stopwatch::start(VkCommandBuffer commands, Range steps) const {
  device_.api().vkCmdResetQueryPool(commands, pool_, steps.begin, steps.size() + 1);
  mark(commands, steps.begin);
}

void Stopwatch::mark(VkCommandBuffer commands, std::uint32_t step) const {
  device_.api().vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_, step);
}

// The query does not wait for its results. The submission has already finished, so a timestamp that
// is missing now would never arrive.
std::optional<std::uint64_t> Stopwatch::nanoseconds(std::uint32_t step) const {
  std::array<std::uint64_t, 2> ticks{};
  if (device_.api().vkGetQueryPoolResults(device_.handle(), pool_, step, 2, sizeof ticks,
                                          ticks.data(), sizeof ticks[0],
                                          VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
    return std::nullopt;
  const std::uint64_t elapsed =
      (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - device_.timestamp_bits());
  return static_cast<std::uint64_t>(static_cast<double>(elapsed) *
                                    device_.limits().timestampPeriod);
}

}  // namespace ingot::vulkan
