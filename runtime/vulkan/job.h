// What one submit runs, and which bytes it moves between the host and the device.
#pragma once

#include <array>
#include <span>

#include "runtime/vulkan/interface.h"
#include "runtime/vulkan/schedule.h"

namespace ingot::vulkan {

struct Job {
  enum class Kind : std::uint8_t {
    // Part of a segment. It sends all that it reads and does not compute, and fetches all that it
    // writes.
    kPart,
    // The whole plan. It sends the inputs and the state, and fetches the outputs.
    kFirstRun,
    // The same with the state already there.
    kNextRun,
    // No steps. It sends the constants.
    kLoad,
    // No steps. It fetches the state.
    kReturn,
  };

  Kind kind = Kind::kPart;
  Range steps;
  bool is_timed = false;
  // The state's buffer has two halves, and this is where the job's own begins. A job that finds the
  // state on the device first carries it over from the other half. It never writes to that one, so
  // the state as it was before the job survives any failure.
  std::uint32_t state_origin = 0;

  bool is_run() const { return kind == Kind::kFirstRun || kind == Kind::kNextRun; }
  bool carries_state() const { return kind == Kind::kNextRun || kind == Kind::kReturn; }

  // Where an operand is in its buffer on the device.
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

// The size of each half of the state's buffer.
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

// For each buffer, the least range of bytes that holds some operands. One copy moves it all.
struct Hulls {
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
