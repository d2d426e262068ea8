// Checks whether a plan fits a board's flash and RAM, and whether the board has the plan's kernels.
#pragma once

#include <ingot/plan.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace ingot::tools {

// The limits of a board's monitor: the largest plan, the RAM for a run, and the available kernels.
struct Capacity {
  std::size_t plan_bytes;
  std::size_t ram_bytes;
  std::function<bool(std::string_view name)> has_kernel;
};

std::set<std::string_view> kernels_of(const Plan& plan);

// Returns one sentence for each way in which `plan` exceeds `capacity`.
std::vector<std::string> find_misfits(const Plan& plan, const Capacity& capacity);
// Throws if `plan` exceeds `capacity`, with all the reasons in the message.
void check_fit(const Plan& plan, const Capacity& capacity);

}  // namespace ingot::tools
