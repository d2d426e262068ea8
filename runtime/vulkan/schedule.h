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

#include "runtime/plan_generated.h"

namespace ingot::vulkan {

struct ScheduledStep {
  // The segment that the step is in. For a step with no shader, the empty range at the step.
  Range segment;
  // Whether it must wait for the steps before it: it reads or writes what one of them since the
  // last barrier wrote, or writes what one read.
  bool needs_barrier = false;
  // The operands, cut to the kernel's footprint.
  std::array<fb::Operand, kMaxInputs> inputs;
  fb::Operand output;
  // For each input: a submit that begins at this step or later must upload it. One that begins
  // earlier computes all of it.
  std::array<std::uint32_t, kMaxInputs> upload_from{};
};

// Requires one element for each step of the plan.
void schedule(const Plan& plan, std::span<ScheduledStep> steps);

inline bool is_writable(const fb::Operand& operand) {
  return operand.region() == fb::Region::Arena || operand.region() == fb::Region::State;
}

}  // namespace ingot::vulkan
