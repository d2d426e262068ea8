// What the steps' operands imply for the GPU: segments, barriers and copies. No Vulkan call is
// here.
//
// A segment is a longest run of steps that all have shaders. Whatever holds for one holds for any
// part of it.
#pragma once

#include <ingot/plan.h>

#include <array>
#include <cstdint>
#include <span>

#include "base/rounding.h"
#include "format/plan_generated.h"

namespace ingot::vulkan {

struct ScheduledStep {
  // The segment that the step is in. For a step with no shader, the empty range at the step.
  Range segment;
  // Whether it must wait for the steps before it: it reads or writes what one of them since the
  // last barrier wrote, or writes what one read.
  bool needs_barrier = false;
  // The operands, cut to the kernel's footprint.
  // One more input is the output itself, if the step leaves gaps in that.
  std::array<fb::Operand, kMaxInputs + 1> inputs;
  fb::Operand output;
  // For each input: a submit that begins at this step or later must upload it. One that begins
  // earlier computes all of it.
  std::array<std::uint32_t, kMaxInputs + 1> upload_from{};
};

// Requires one element for each step of the plan.
void schedule(const Plan& plan, std::span<ScheduledStep> steps);

inline bool is_writable(const fb::Operand& operand) {
  return operand.region() > fb::Region::Constants;
}

// Where the external inputs and outputs begin in the arena's buffer.
inline std::uint32_t external_offset(const fb::Plan& root) {
  return round_up(root.arena_bytes(), static_cast<std::uint32_t>(kAlignment));
}

inline std::uint32_t device_offset(const fb::Plan& root, const fb::Operand& operand) {
  return operand.offset() + (operand.region() == fb::Region::External ? external_offset(root) : 0);
}

}  // namespace ingot::vulkan
