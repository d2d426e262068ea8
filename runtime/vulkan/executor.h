// `Executor`, which owns all the Vulkan objects for one plan and submits its steps to the device.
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

// Runs segments (sequences of consecutive steps that have shaders) on the device. Results are
// copied to the runner's memory only after a submission is verified to have completed, so the CPU
// can always take over. Between whole runs, the only changing data that stays on the device is the
// model's state.
class Executor {
 public:
  struct StepRecord {
    // The prerecorded commands of the segment that starts at this step, or null if none does.
    VkCommandBuffer commands = VK_NULL_HANDLE;
    std::optional<std::uint64_t> nanoseconds;
  };
  // The storage that the caller provides, which must be value-initialised. `steps` and `records`
  // have one element for each step of the plan, and `pipelines` has one for each shader.
  struct Tables {
    std::span<ScheduledStep> steps;
    std::span<StepRecord> records;
    std::span<VkPipeline> pipelines;
  };

  Executor(const Plan& plan, const Tables& tables, TextBuffer& reason);

  bool open(const Options& options);

  // These functions implement the `Accelerator` functions of the same names. `run` must not be
  // called again once a failure has been written to the `reason` buffer.
  std::uint32_t run(Runner& runner, Range steps);
  bool return_state(Runner& runner);
  void drop_state(const Runner& runner);
  void drop_state() { stale_state_ = nullptr; }
  // Returns true if the last call of `run` was refused because the device holds another runner's
  // state, and the device still holds that state.
  bool has_declined() const { return has_declined_ && stale_state_ != nullptr; }

  void time_steps(bool is_on) { is_timed_ = is_on && stopwatch_.works(); }
  std::span<const StepRecord> records() const { return records_; }
  const Device& device() const { return device_; }
  const PipelineCache& cache() const { return cache_; }

 private:
  bool open_mirrors(bool is_staged);
  bool load_constants();
  bool record_segments();

  // Returns the "usual" job for the segment that starts at `step`: the job that runs the whole
  // segment untimed. Its commands are recorded once, when the plan is loaded.
  Job usual_job(std::uint32_t step) const;
  // Returns the prerecorded command buffer for `job`, or null if its commands must be recorded now.
  VkCommandBuffer recorded_commands(const Job& job) const;
  bool record(VkCommandBuffer& commands, const Job& job) const;
  CopyRanges sent_by(const Job& job) const;
  CopyRanges fetched_by(const Job& job) const;
  Transfers transfers_of(const Job& job) const;

  // Both functions run `job` on the device, and return the index of the first step that found
  // invalid data, or kNoFault if none did. They return nothing if a Vulkan call failed or the
  // device did not finish the work. `attempt` also copies the job's inputs from the runner's memory
  // and, only if the result is kNoFault, copies the job's results back.
  std::optional<std::uint32_t> attempt(Runner& runner, const Job& job);
  std::optional<std::uint32_t> submit(const Job& job);
  bool check_receipts(const Job& job, const Transfers& transfers) const;

  const std::byte* state_of(const Runner& runner) const {
    return runner.read(whole_state(root_)).data();
  }
  // Returns the byte offset of the half of the state buffer that does not hold the current state.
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
  // The prerecorded commands for a whole run that works in the second half of the state buffer.
  // `records_` holds the commands for the first half.
  VkCommandBuffer in_second_half_ = VK_NULL_HANDLE;
  // The command buffer for any job that has no prerecorded commands. It is recorded again each
  // time.
  VkCommandBuffer unusual_ = VK_NULL_HANDLE;
  bool is_timed_ = false;
  bool has_declined_ = false;
  // While the device holds a runner's state, this points to that runner's own, out-of-date copy of
  // the state, and so identifies the runner. It is null at other times.
  const std::byte* stale_state_ = nullptr;
  // The byte offset in the state buffer at which the device holds the current state.
  std::uint32_t held_origin_ = 0;
};

}  // namespace ingot::vulkan
