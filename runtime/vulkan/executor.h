#pragma once

#include <ingot/runner.h>

#include <optional>
#include <span>

#include "runtime/vulkan/job.h"
#include "runtime/vulkan/pipeline_cache.h"
#include "runtime/vulkan/program.h"
#include "runtime/vulkan/queue.h"
#include "runtime/vulkan/receipts.h"
#include "runtime/vulkan/stopwatch.h"

namespace ingot::vulkan {

// Runs segments on the device. The runner's memory changes only after a submit has proved that
// it did all its work, so the CPU can always take over. Between whole runs, the device keeps the
// state and nothing else.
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
  bool load_constants();
  bool record_segments();

  // The job whose commands are recorded once, for the segment that starts at a step.
  Job usual_job(std::uint32_t step) const;
  // Null if the job's commands are not recorded yet.
  VkCommandBuffer recorded_commands(const Job& job) const;
  bool record(VkCommandBuffer& commands, const Job& job) const;
  Hulls sent_by(const Job& job) const;
  Hulls fetched_by(const Job& job) const;
  Transfers transfers_of(const Job& job) const;

  // These return the first step that met bad data, or kNoFault; nothing if a call failed or the
  // work is not complete. The first moves bytes from and to the runner's memory, and writes that
  // only without a fault.
  std::optional<std::uint32_t> attempt(Runner& runner, const Job& job);
  std::optional<std::uint32_t> submit(const Job& job);
  bool check_receipts(const Job& job, const Transfers& transfers) const;

  const std::byte* state_of(const Runner& runner) const {
    return runner.read(whole_state(root_)).data();
  }
  // The half of the state's buffer that does not hold the state.
  std::uint32_t spare_origin() const { return state_stride(root_) - held_origin_; }
  Mirror& mirror(fb::Region region) { return mirrors_[binding_of(region)]; }
  std::span<std::byte> mapped(const Job& job, const fb::Operand& operand) const {
    return mirrors_[binding_of(operand.region())].host().bytes().subspan(
        job.offset_of(root_, operand), operand.bytes());
  }

  const fb::Plan& root_;
  std::span<ScheduledStep> steps_;
  std::span<StepRecord> records_;
  Device device_;
  Mirrors mirrors_;
  PipelineCache cache_;
  Program program_;
  Receipts receipts_;
  Stopwatch stopwatch_;
  Queue queue_;
  // The usual job of a plan with state, in the second half of the state's buffer.
  VkCommandBuffer in_second_half_ = VK_NULL_HANDLE;
  // Recorded afresh for any job but a usual one.
  VkCommandBuffer unusual_ = VK_NULL_HANDLE;
  bool is_timed_ = false;
  bool has_declined_ = false;
  // The runner's own copy of the state that the device holds, or null.
  const std::byte* stale_state_ = nullptr;
  // Where that state begins in its buffer.
  std::uint32_t held_origin_ = 0;
};

}  // namespace ingot::vulkan
