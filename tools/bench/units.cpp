// Prints a plan's units of work, in the order of tools/report/unit_costs.def, for fit_costs.py.
#include <fmt/ranges.h>
#include <ingot/kernels.h>

#include "host/os/file.h"
#include "host/target.h"
#include "tools/report/units_of_work.h"

int main(int count, char** arguments) {
  using namespace ingot;
  if (count != 2) return 2;
  const Bytes bytes = read_file(arguments[1]);
  const auto plan = Plan::open(bytes, kernels::all());
  if (!plan) return 1;
  const Features features = find_target(plan->target()).features;
  for (const tools::StepCall& call : tools::calls_of(*plan))
    fmt::print("{}\n", fmt::join(tools::count_units(*plan, call, features), " "));
}
