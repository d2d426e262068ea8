// Analyses the operands of a plan's steps to find the segments, barriers and uploads that running
// them on a GPU needs. This code makes no Vulkan calls.
//
// A segment is a maximal sequence of consecutive steps that all have shaders. The schedule for a
// segment is also valid for any contiguous part of that segment.
#pragma once

#include <ingot/plan.h>

#include <array>
#include <cstdint>
#include <span>

#include "base/rounding.h"
#include "format/plan_generated.h"

namespace ingot::vulkan {

struct ScheduledStep {
  // The range of steps in the segment that contains this step. For a step without a shader, it is
  // an empty range that begins at the step.
  Range segment;
  // True if this step needs a barrier before it, because it conflicts with an earlier step since
  // the last barrier: it reads or writes memory that the earlier step wrote, or writes memory that
  // the earlier step read.
  bool needs_barrier = false;
  // The step's operands, trimmed to the bytes that its kernel accesses. If the step writes only
  // part of its output, the last element of `inputs` is the output too, because the other bytes
  // must be preserved.
  std::array<fb::Operand, kMaxInputs + 1> inputs;
  fb::Operand output;
  // A submission must upload input i if its first step is `upload_from[i]` or later. A submission
  // that starts earlier includes the step that computes the whole input on the device.
  std::array<std::uint32_t, kMaxInputs + 1> upload_from{};
};

// Fills in `steps`, which must have one element for each step of the plan.
void schedule(const Plan& plan, std::span<ScheduledStep> steps);

inline bool is_writable(const fb::Operand& operand) {
  return operand.region() > fb::Region::Constants;
}

// Returns the byte offset at which the external inputs and outputs start in the arena's device
// buffer.
inline std::uint32_t external_offset(const fb::Plan& root) {
  return round_up(root.arena_bytes(), static_cast<std::uint32_t>(kAlignment));
}

inline std::uint32_t device_offset(const fb::Plan& root, const fb::Operand& operand) {
  return operand.offset() + (operand.region() == fb::Region::External ? external_offset(root) : 0);
}

}  // namespace ingot::vulkan
