// Lists the calls of kernels in a run. They are the plan's steps, with each repeat of bands written
// out turn by turn. The body of a loop or a branch is listed once.
#pragma once

#include <ingot/plan.h>

#include <vector>

#include "format/schema.h"

namespace ingot::tools {

struct StepCall {
  std::uint32_t step;
  std::span<const std::byte> params;
  std::vector<fb::Operand> inputs;
  fb::Operand output;
  std::uint64_t work;
  // The most times that a run makes this call, which is more than one inside a loop.
  std::uint64_t times = 1;
  std::uint32_t turn = 0;  // In its repeat of bands.
};

std::vector<StepCall> calls_of(const Plan& plan);

}  // namespace ingot::tools
