// Multiplies each step's units of work by what they cost on the plan's target.
#include "tools/report/instructions.h"

#include <cmath>

#include "host/print.h"
#include "host/target.h"
#include "tools/report/repeats.h"
#include "tools/report/units_of_work.h"

namespace ingot::tools {
namespace {

#define INGOT_UNIT(name, ...) {__VA_ARGS__},
constexpr double kUnitCosts[][5] = {
#include "tools/report/unit_costs.def"
};
#undef INGOT_UNIT

// Keeps two significant digits, which is as many as the estimate deserves.
std::uint64_t roughly(std::uint64_t count) {
  std::uint64_t unit = 1;
  while (count / unit >= 100) unit *= 10;
  return (count + unit / 2) / unit * unit;
}

}  // namespace

std::optional<std::uint64_t> estimate_instructions(const Plan& plan, const StepCall& call) {
  const Target* target = find_known_target(plan.target());
  if (target == nullptr || target->cost_column == 0) return std::nullopt;
  const Units units = count_units(plan, call, target->features);
  double total = 0;
  for (std::size_t i = 0; i < units.size(); ++i)
    total += units[i] * kUnitCosts[i][target->cost_column - 1];
  return std::llround(total);
}

std::optional<std::uint64_t> estimate_instructions(const Plan& plan) {
  const Target* target = find_known_target(plan.target());
  if (target == nullptr || target->cost_column == 0) return std::nullopt;
  std::uint64_t total = 0;
  for (const StepCall& call : calls_of(plan))
    total += call.times * estimate_instructions(plan, call).value_or(0);
  return total;
}

std::string describe_instructions(const Plan& plan, const Plan* unbudgeted) {
  const std::optional<std::uint64_t> count = estimate_instructions(plan);
  if (!count) return {};
  const std::string line = fmt::format(
      "A run takes {} {} instructions",
      std::ranges::all_of(repeats_of(plan), &RepeatInfo::is_of_bands) ? "about" : "up to about",
      with_commas(roughly(*count)));
  const std::uint64_t usual =
      unbudgeted != nullptr ? estimate_instructions(*unbudgeted).value_or(0) : 0;
  if (usual == 0) return line + ".\n";
  const long percent =
      std::lround(100 * (static_cast<double>(*count) / static_cast<double>(usual) - 1));
  if (percent <= 0) return line + ", and no fewer without --ram.\n";
  return fmt::format("{}, which is {}% more than without --ram.\n", line, percent);
}

}  // namespace ingot::tools
