// Compares a plan's needs with a board's capacity, and words each shortfall.
#include "tools/device/capacity.h"

#include <fmt/format.h>

#include "host/error.h"
#include "host/print.h"
#include "monitor/checks.h"

namespace ingot::tools {

std::set<std::string_view> kernels_of(const Plan& plan) {
  std::set<std::string_view> names;
  for (std::size_t entry = 0; entry < plan.entry_point_count(); ++entry) {
    const Result<Plan> own = plan.entry_point(entry);
    for (std::size_t i = 0; own && i < own->step_count(); ++i)
      names.insert(own->step(i).kernel->name);
  }
  return names;
}

std::vector<std::string> find_misfits(const Plan& plan, const Capacity& capacity) {
  std::vector<std::string> faults;
  const auto compare = [&](std::string_view what, std::size_t needed, std::size_t available) {
    if (needed <= available) return;
    faults.push_back(fmt::format(
        "it needs {} bytes of {}, which is {} more than the {} that there are", with_commas(needed),
        what, with_commas(needed - available), with_commas(available)));
  };
  compare("flash", plan.bytes().size(), capacity.plan_bytes);
  compare("RAM", monitor::GuardedMemory::needed_bytes(plan), capacity.ram_bytes);
  for (const std::string_view name : kernels_of(plan)) {
    if (!capacity.has_kernel(name))
      faults.push_back(fmt::format("it needs the kernel {}, which the monitor lacks", name));
  }
  return faults;
}

void check_fit(const Plan& plan, const Capacity& capacity) {
  const std::vector<std::string> faults = find_misfits(plan, capacity);
  require(faults.empty(), "the plan does not fit the board:\n  {}", fmt::join(faults, "\n  "));
}

}  // namespace ingot::tools
