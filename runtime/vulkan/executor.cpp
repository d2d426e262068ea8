#include "runtime/vulkan/executor.h"

#include <algorithm>
#include <cstring>

#include "runtime/schema.h"

namespace ingot::vulkan {

Executor::Executor(const Plan& plan, const Tables& tables, TextSink& reason)
    : plan_(plan),
      steps_(tables.steps),
      segments_(tables.segments),
      device_(reason),
      buffers_{Buffer(device_), Buffer(device_), Buffer(device_), Buffer(device_)},
      program_(device_, plan.root(), tables.pipelines) {
  schedule(plan_, steps_);
}

Executor::~Executor() {
  if (pool_ == VK_NULL_HANDLE) return;
  // A submit that timed out may still be running.
  device_.api().vkDeviceWaitIdle(device_.handle());
  device_.api().vkDestroyFence(device_.handle(), fence_, nullptr);
  device_.api().vkDestroyCommandPool(device_.handle(), pool_, nullptr);
}

bool Executor::open(const Options& options) {
  timeout_ns_ = std::uint64_t{options.timeout_ms} * 1'000'000;
  return device_.open(options) && create_buffers() && program_.open(buffers_) && create_commands();
}

bool Executor::create_buffers() {
  const auto& constants = *plan_.root().constants();
  const std::array<std::size_t, kBindings> bytes{
      sizeof kNoFault, constants.size(), external_offset(plan_.root()) + plan_.external_bytes(),
      plan_.state_bytes()};
  for (std::size_t i = 0; i < kBindings; ++i) {
    if (!buffers_[i].open(bytes[i])) return false;
  }
  std::memcpy(buffer(fb::Region::Constants).bytes().data(), constants.data(), constants.size());
  return buffer(fb::Region::Constants).flush();
}

bool Executor::create_commands() {
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = device_.queue_family()};
  const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  if (!INGOT_VK_CREATE(device_, pool_, vkCreateCommandPool, &pool, nullptr) ||
      !INGOT_VK_CREATE(device_, fence_, vkCreateFence, &fence, nullptr) || !allocate(part_)) {
    return false;
  }
  for (std::uint32_t i = 0; i < steps_.size(); ++i) {
    const Range segment = steps_[i].segment;
    if (segment.begin != i || segment.size() == 0) continue;
    if (!allocate(segments_[i]) || !program_.record(segments_[i], steps_, segment)) return false;
  }
  return true;
}

bool Executor::allocate(VkCommandBuffer& commands) const {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_,
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  return INGOT_VK_CREATE(device_, commands, vkAllocateCommandBuffers, &info);
}

std::uint32_t Executor::run(Runner& runner, Range steps) {
  expect(runner.plan().bytes().data() == plan_.bytes().data());
  if (steps.size() == 0) return steps.begin;
  steps.end = std::min(steps.end, steps_[steps.begin].segment.end);
  // The self-test takes single steps, and reads what they write.
  if (steps.size() == steps_.size() && steps.size() > 1 && plan_.output_count() != 0) {
    const std::optional<bool> is_done = run_whole(runner);
    if (is_done != false) return is_done ? steps.end : steps.begin;
  }
  // After a fault, the steps before it run again by themselves, since later ones may have
  // overwritten their results. The CPU then meets the very same data in the faulty step, and
  // reports it.
  while (steps.begin < steps.end) {
    upload(runner, steps);
    const std::optional<std::uint32_t> fault = attempt(steps);
    if (!fault) break;
    if (*fault >= steps.end) return download(runner, steps) ? steps.end : steps.begin;
    steps.end = *fault;
  }
  return steps.begin;
}

std::optional<bool> Executor::run_whole(Runner& runner) {
  const fb::Plan& root = plan_.root();
  const auto send = [&](const fb::Operand& operand) {
    std::ranges::copy(runner.read(operand), mapped(operand).begin());
  };
  for (const fb::Port* port : *root.inputs()) send(*port->data());
  const fb::Operand state(0, root.state_bytes(), fb::Region::State);
  send(state);
  const std::optional<std::uint32_t> fault = attempt({0, root.steps()->size()});
  if (fault != kNoFault) return fault ? std::optional(false) : std::nullopt;
  if (!invalidate()) return std::nullopt;
  const auto fetch = [&](const fb::Operand& operand) {
    if (is_writable(operand)) std::ranges::copy(mapped(operand), runner.write(operand).begin());
  };
  for (const fb::Port* port : *root.outputs()) fetch(*port->data());
  fetch(state);
  return true;
}

std::optional<std::uint32_t> Executor::attempt(Range range) {
  const Buffer& status = buffers_[kStatusBinding];
  std::uint32_t fault = kNoFault;
  std::memcpy(status.bytes().data(), &fault, sizeof fault);
  const bool is_sent =
      status.flush() && buffer(fb::Region::Arena).flush() && buffer(fb::Region::State).flush();
  if (!is_sent || !submit(range) || !status.invalidate()) return std::nullopt;
  std::memcpy(&fault, status.bytes().data(), sizeof fault);
  return fault;
}

void Executor::upload(const Runner& runner, Range range) const {
  for (const ScheduledStep& step : steps_.subspan(range.begin, range.size())) {
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      if (range.begin >= step.upload_from[i])
        std::ranges::copy(runner.read(step.inputs[i]), mapped(step.inputs[i]).begin());
    }
  }
}

bool Executor::submit(Range range) {
  const bool is_whole = range.size() == steps_[range.begin].segment.size();
  if (!is_whole && !program_.record(part_, steps_, range)) return false;
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = is_whole ? &segments_[range.begin] : &part_};
  VkDevice device = device_.handle();
  return INGOT_VK_CALL(device_, vkQueueSubmit, device_.queue(), 1, &info, fence_) &&
         INGOT_VK_CALL(device_, vkWaitForFences, device, 1, &fence_, VK_TRUE, timeout_ns_) &&
         INGOT_VK_CALL(device_, vkResetFences, device, 1, &fence_);
}

bool Executor::invalidate() const {
  return buffer(fb::Region::Arena).invalidate() && buffer(fb::Region::State).invalidate();
}

bool Executor::download(Runner& runner, Range range) const {
  if (!invalidate()) return false;
  for (const ScheduledStep& step : steps_.subspan(range.begin, range.size()))
    std::ranges::copy(mapped(step.output), runner.write(step.output).begin());
  return true;
}

}  // namespace ingot::vulkan
