// Implements `Watchdog`. It stores each command buffer as a list of commands. At every submit it
// records the buffer again from that list, and drops or shortens the jobs that are killed.
#include "tests/vulkan/watchdog.h"

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/vulkan/api.h"

namespace ingot::testing {
namespace watchdog {
namespace {

struct Command {
  bool is_job;
  // Records the command. A job does all of its work if `halves` is 2, part of it if 1, and nothing
  // if 0. Any other command ignores `halves`.
  std::function<void(std::uint32_t halves)> record;
};

Watchdog* current = nullptr;
vulkan::Api real;
std::map<VkCommandBuffer, std::vector<Command>> lists;

void keep(VkCommandBuffer buffer, bool is_job, const std::function<void(std::uint32_t)>& record) {
  lists[buffer].push_back({is_job, record});
}

VkResult begin(VkCommandBuffer buffer, const VkCommandBufferBeginInfo* info) {
  lists[buffer].clear();
  return real.vkBeginCommandBuffer(buffer, info);
}

void bind_set(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout layout,
              std::uint32_t first, std::uint32_t /*count*/, const VkDescriptorSet* sets,
              std::uint32_t /*offset_count*/, const std::uint32_t* /*offsets*/) {
  keep(buffer, false, [=, set = *sets](std::uint32_t) {
    real.vkCmdBindDescriptorSets(buffer, point, layout, first, 1, &set, 0, nullptr);
  });
}

void bind_pipeline(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
  keep(buffer, false, [=](std::uint32_t) { real.vkCmdBindPipeline(buffer, point, pipeline); });
}

void push(VkCommandBuffer buffer, VkPipelineLayout layout, VkShaderStageFlags stages,
          std::uint32_t offset, std::uint32_t size, const void* values) {
  const std::string bytes(static_cast<const char*>(values), size);
  keep(buffer, false, [=](std::uint32_t) {
    real.vkCmdPushConstants(buffer, layout, stages, offset, size, bytes.data());
  });
}

void barrier(VkCommandBuffer buffer, VkPipelineStageFlags before, VkPipelineStageFlags after,
             VkDependencyFlags flags, std::uint32_t /*count*/, const VkMemoryBarrier* barriers,
             std::uint32_t /*buffer_count*/, const VkBufferMemoryBarrier* /*buffers*/,
             std::uint32_t /*image_count*/, const VkImageMemoryBarrier* /*images*/) {
  keep(buffer, false, [=, memory = *barriers](std::uint32_t) {
    real.vkCmdPipelineBarrier(buffer, before, after, flags, 1, &memory, 0, nullptr, 0, nullptr);
  });
}

void dispatch(VkCommandBuffer buffer, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  keep(buffer, true, [=](std::uint32_t halves) {
    if (x * halves / 2 != 0) real.vkCmdDispatch(buffer, x * halves / 2, y, z);
  });
}

// A copy that is cut short skips its first word. In a copy of the status buffer, that is the status
// word.
void copy(VkCommandBuffer buffer, VkBuffer from, VkBuffer to, std::uint32_t /*count*/,
          const VkBufferCopy* ranges) {
  keep(buffer, true, [=, whole = *ranges](std::uint32_t halves) {
    const VkDeviceSize lost = halves == 2 ? 0 : halves == 1 ? 4 : whole.size;
    const VkBufferCopy part{whole.srcOffset + lost, whole.dstOffset + lost, whole.size - lost};
    if (part.size != 0) real.vkCmdCopyBuffer(buffer, from, to, 1, &part);
  });
}

void wait_for_all(VkCommandBuffer buffer) {
  constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  constexpr VkAccessFlags kAny = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAny, kAny};
  real.vkCmdPipelineBarrier(buffer, kAll, kAll, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* info, VkFence fence) {
  using enum Watchdog::Kill;
  VkCommandBuffer buffer = *info->pCommandBuffers;
  const VkCommandBufferBeginInfo afresh{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  real.vkBeginCommandBuffer(buffer, &afresh);
  const Watchdog::Kill kill = current->kill;
  bool is_dead = kill == kForGood && current->has_struck();
  for (const Command& command : lists[buffer]) {
    if (!command.is_job || current->jobs++ != current->victim) {
      command.record(is_dead ? 0 : 2);
      continue;
    }
    is_dead = kill == kRestOfSubmit || kill == kForGood;
    command.record(kill == kHalfOfJob || kill == kAndRestart ? 1 : 0);
    wait_for_all(buffer);
    if (kill == kAndRestart) command.record(2);
  }
  real.vkEndCommandBuffer(buffer);
  return real.vkQueueSubmit(queue, count, info, fence);
}

template <typename Function>
PFN_vkVoidFunction erased(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction find_in_device(VkDevice device, const char* name) {
  static const std::map<std::string_view, PFN_vkVoidFunction> kOwn{
      {"vkBeginCommandBuffer", erased(begin)},
      {"vkCmdBindDescriptorSets", erased(bind_set)},
      {"vkCmdBindPipeline", erased(bind_pipeline)},
      {"vkCmdPushConstants", erased(push)},
      {"vkCmdPipelineBarrier", erased(barrier)},
      {"vkCmdDispatch", erased(dispatch)},
      {"vkCmdCopyBuffer", erased(copy)},
      {"vkQueueSubmit", erased(submit)}};
  if (!kOwn.contains(name)) return real.vkGetDeviceProcAddr(device, name);
  real.load(real.vkGetDeviceProcAddr, device);
  return kOwn.at(name);
}

PFN_vkVoidFunction find_in_instance(VkInstance instance, const char* name) {
  if (std::string_view(name) != "vkGetDeviceProcAddr") return vkGetInstanceProcAddr(instance, name);
  real.load(vkGetInstanceProcAddr, instance);
  return erased(find_in_device);
}

}  // namespace
}  // namespace watchdog

Watchdog::Watchdog(std::uint32_t victim_job, Kill kind) : victim(victim_job), kill(kind) {
  watchdog::current = this;
}

Watchdog::~Watchdog() {
  watchdog::current = nullptr;
  watchdog::lists.clear();
}

vulkan::Options Watchdog::options(bool is_staged) {
  volkInitialize();
  return {.accept_software = true, .always_stage = is_staged, .loader = watchdog::find_in_instance};
}

}  // namespace ingot::testing
