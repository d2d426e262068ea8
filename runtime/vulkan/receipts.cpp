// Resets, copies and reads the counters that prove that a submission completed.
#include "runtime/vulkan/receipts.h"

#include <cstring>

#include "runtime/vulkan/interface.h"

namespace ingot::vulkan {

void Receipts::send(VkCommandBuffer commands) const {
  if (!status_.is_staged()) return;
  const VkBufferCopy range{0, 0, buffer_bytes() / 2};
  device_.api().vkCmdCopyBuffer(commands, status_.host().handle(), status_.bound(), 1, &range);
}

void Receipts::fetch(VkCommandBuffer commands) const {
  if (!status_.is_staged()) return;
  const VkBufferCopy range{0, buffer_bytes() / 2, buffer_bytes() / 2};
  device_.api().vkCmdCopyBuffer(commands, status_.bound(), status_.host().handle(), 1, &range);
}

void Receipts::begin() {
  // Advance the counters' start value by 2^32 divided by the golden ratio. The increment is odd, so
  // the value repeats only after 2^32 submissions, and recent values are far apart.
  start_ += 0x9E37'79B9;
  write(0, kNoFault);
  if (status_.is_staged()) write(words_, kNoFault - 1);
}

void Receipts::write(std::size_t word, std::uint32_t value) const {
  std::memcpy(&status_.host().bytes()[word * sizeof value], &value, sizeof value);
}

std::uint32_t Receipts::read(std::size_t word) const {
  std::uint32_t value = 0;
  if (status_.is_staged()) word += words_;
  std::memcpy(&value, &status_.host().bytes()[word * sizeof value], sizeof value);
  return value;
}

}  // namespace ingot::vulkan
