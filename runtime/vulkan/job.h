// A `Job` describes one queue submission: the steps that it runs, the bytes that it sends (uploads)
// to the device, and the bytes that it fetches (downloads) from the device.
#pragma once

#include <array>
#include <span>

#include "runtime/vulkan/interface.h"
#include "runtime/vulkan/schedule.h"

namespace ingot::vulkan {

struct Job {
  enum class Kind : std::uint8_t {
    // Runs some consecutive steps. It uploads every operand that they read but do not compute
    // themselves, and downloads every operand that they write.
    kPart,
    // Runs the whole plan. It uploads the inputs and the state, and downloads the outputs.
    kFirstRun,
    // Runs the whole plan when the state is already on the device, so it uploads only the inputs.
    kNextRun,
    // Runs no steps, and only uploads the plan's constants.
    kLoad,
    // Runs no steps, and only downloads the model's state.
    kReturn,
  };

  Kind kind = Kind::kPart;
  Range steps;
  bool is_timed = false;
  // The model's state is double-buffered on the device, and this is the byte offset of the half
  // that the job works in. If the state is already on the device, the job first copies it from the
  // other half. The job never writes to that other half, so the earlier state survives any failure.
  std::uint32_t state_origin = 0;

  bool is_run() const { return kind == Kind::kFirstRun || kind == Kind::kNextRun; }
  bool carries_state() const { return kind == Kind::kNextRun || kind == Kind::kReturn; }

  // Returns the byte offset of `operand` in its device buffer during this job.
  std::uint32_t offset_of(const fb::Plan& root, const fb::Operand& operand) const {
    return device_offset(root, operand) +
           (operand.region() == fb::Region::State ? state_origin : 0);
  }
};

inline fb::Operand whole_state(const fb::Plan& root) {
  return {0, root.state_bytes(), fb::Region::State};
}

inline fb::Operand whole_constants(const fb::Plan& root) {
  return {0, root.constants()->size(), fb::Region::Constants};
}

// Returns the size in bytes of each half of the double-buffered state buffer.
inline std::uint32_t state_stride(const fb::Plan& root) {
  return round_up(root.state_bytes(), static_cast<std::uint32_t>(kAlignment));
}

template <typename Visit>
void for_each_sent(const fb::Plan& root, std::span<const ScheduledStep> steps, const Job& job,
                   Visit visit) {
  if (job.kind == Job::Kind::kLoad) return visit(whole_constants(root));
  if (job.is_run()) {
    for (const fb::Port* port : *root.inputs()) {
      if (is_writable(*port->data())) visit(*port->data());
    }
    if (job.kind == Job::Kind::kFirstRun) visit(whole_state(root));
    return;
  }
  for (const ScheduledStep& step : steps.subspan(job.steps.begin, job.steps.size())) {
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      if (job.steps.begin >= step.upload_from[i]) visit(step.inputs[i]);
    }
  }
}

template <typename Visit>
void for_each_fetched(const fb::Plan& root, std::span<const ScheduledStep> steps, const Job& job,
                      Visit visit) {
  if (job.kind == Job::Kind::kReturn) return visit(whole_state(root));
  if (job.is_run()) {
    for (const fb::Port* port : *root.outputs()) {
      if (is_writable(*port->data())) visit(*port->data());
    }
    return;
  }
  for (const ScheduledStep& step : steps.subspan(job.steps.begin, job.steps.size()))
    visit(step.output);
}

// For each buffer, the smallest byte range that covers all the operands passed to `add`. A single
// copy of that range then transfers all those operands.
struct CopyRanges {
  std::array<Range, kBindings> bytes{};

  void add(const fb::Plan& root, const Job& job, const fb::Operand& operand) {
    if (operand.bytes() == 0) return;
    Range& hull = bytes[binding_of(operand.region())];
    const std::uint32_t begin = job.offset_of(root, operand);
    hull = {hull.size() == 0 ? begin : std::min(hull.begin, begin),
            std::max(hull.end, begin + operand.bytes())};
  }
};

}  // namespace ingot::vulkan
