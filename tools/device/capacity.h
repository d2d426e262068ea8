#pragma once

#include <ingot/plan.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace ingot::tools {

// What a monitor can take.
struct Capacity {
  std::size_t plan_bytes;
  std::size_t ram_bytes;
  std::function<bool(std::string_view name)> has_kernel;
};

std::set<std::string_view> kernels_of(const Plan& plan);

// A sentence for each way in which the plan does not fit. The second throws with them all.
std::vector<std::string> find_misfits(const Plan& plan, const Capacity& capacity);
void check_fit(const Plan& plan, const Capacity& capacity);

}  // namespace ingot::tools
