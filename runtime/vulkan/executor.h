#pragma once

#include <ingot/runner.h>

#include <optional>
#include <span>

#include "runtime/vulkan/job.h"
#include "runtime/vulkan/pipeline_cache.h"
#include "runtime/vulkan/program.h"
#include "runtime/vulkan/queue.h"
#include "runtime/vulkan/stopwatch.h"

namespace ingot::vulkan {

// Runs segments on the device. The runner's memory changes only after a submit has succeeded, so
// the CPU can always take over. Between whole runs, the device keeps the state and nothing else.
class Executor {
 public:
  struct StepRecord {
    VkCommandBuffer commands = VK_NULL_HANDLE;  // A segment's, at its first step.
    std::optional<std::uint64_t> nanoseconds;
  };
  // Value-initialised, with one element for each step or shader of the plan.
  struct Tables {
    std::span<ScheduledStep> steps;
    std::span<StepRecord> records;
    std::span<VkPipeline> pipelines;
  };

  Executor(const Plan& plan, const Tables& tables, TextBuffer& reason);

  bool open(const Options& options);

  // As an `Accelerator`'s. The first must not be called again once there is a reason.
  std::uint32_t run(Runner& runner, Range steps);
  bool return_state(Runner& runner);
  void drop_state(const Runner& runner);
  void drop_state() { stale_state_ = nullptr; }
  // Whether the last runner to ask was turned away, for the sake of a state that is still here.
  bool has_declined() const { return has_declined_ && stale_state_ != nullptr; }

  void time_steps(bool is_on) { is_timed_ = is_on && stopwatch_.works(); }
  std::span<const StepRecord> records() const { return records_; }
  const Device& device() const { return device_; }
  const PipelineCache& cache() const { return cache_; }

 private:
  bool open_mirrors(bool is_staged);
  bool record_segments();

  // The job whose commands are recorded once, for the segment that starts at a step.
  Job usual_job(std::uint32_t step) const;
  bool record(VkCommandBuffer& commands, const Job& job) const;
  Hulls sent_by(const Job& job) const;
  Hulls fetched_by(const Job& job) const;

  // Returns the first step that met bad data, or kNoFault; nothing if a call failed. Only without a
  // fault does it write to the runner's memory.
  std::optional<std::uint32_t> attempt(Runner& runner, const Job& job);
  bool send(const Runner& runner, const Job& job) const;
  bool move_alone(const fb::Operand& operand, void (Mirror::*move)(VkCommandBuffer, Range) const);

  const std::byte* state_of(const Runner& runner) const {
    return runner.read(whole_state(root_)).data();
  }
  Mirror& mirror(fb::Region region) { return mirrors_[binding_of(region)]; }
  std::span<std::byte> mapped(const fb::Operand& operand) const {
    return mirrors_[binding_of(operand.region())].host().bytes().subspan(
        device_offset(root_, operand), operand.bytes());
  }

  const fb::Plan& root_;
  std::span<ScheduledStep> steps_;
  std::span<StepRecord> records_;
  Device device_;
  Mirrors mirrors_;
  PipelineCache cache_;
  Program program_;
  Stopwatch stopwatch_;
  Queue queue_;
  // Recorded afresh for any job but a usual one.
  VkCommandBuffer unusual_ = VK_NULL_HANDLE;
  bool is_timed_ = false;
  bool has_declined_ = false;
  // The runner's own copy of the state that the device holds, or null.
  const std::byte* stale_state_ = nullptr;
  // Whether a run has failed, so that the saved state is the true one.
  bool has_failed_run_ = false;
};

}  // namespace ingot::vulkan
