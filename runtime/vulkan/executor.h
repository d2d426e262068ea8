#pragma once

#include <ingot/runner.h>

#include <optional>
#include <span>

#include "runtime/vulkan/program.h"

namespace ingot::vulkan {

// Runs segments on the device. The device's copies of the arena and the state hold nothing between
// submits, and the runner's change only after a submit has succeeded, so the CPU can always take
// over. A whole run moves only the inputs, the outputs and the state.
class Executor {
 public:
  // Value-initialised, with one element for each step or shader of the plan.
  struct Tables {
    std::span<ScheduledStep> steps;
    std::span<VkCommandBuffer> segments;  // At each segment's first step.
    std::span<VkPipeline> pipelines;
  };

  Executor(const Plan& plan, const Tables& tables, TextSink& reason);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  bool open(const Options& options);
  // As `Accelerator::run`. It must not be called again once it has written a reason.
  std::uint32_t run(Runner& runner, Range steps);

  const Device& device() const { return device_; }

 private:
  bool create_buffers();
  bool create_commands();
  bool allocate(VkCommandBuffer& commands) const;

  // Absent if a call failed, and false if a step met bad data.
  std::optional<bool> run_whole(Runner& runner);
  // Runs what is uploaded. Returns the first step of the range that met bad data, or kNoFault.
  std::optional<std::uint32_t> attempt(Range range);
  void upload(const Runner& runner, Range range) const;
  bool submit(Range range);
  bool invalidate() const;
  bool download(Runner& runner, Range range) const;

  const Buffer& buffer(fb::Region region) const { return buffers_[binding_of(region)]; }
  std::span<std::byte> mapped(const fb::Operand& operand) const {
    return buffer(operand.region())
        .bytes()
        .subspan(device_offset(plan_.root(), operand), operand.bytes());
  }

  Plan plan_;
  std::span<ScheduledStep> steps_;
  std::span<VkCommandBuffer> segments_;
  std::uint64_t timeout_ns_ = 0;
  Device device_;
  Buffers buffers_;
  Program program_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  // Recorded afresh for anything less than a whole segment.
  VkCommandBuffer part_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
};

}  // namespace ingot::vulkan
