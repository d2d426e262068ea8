#include "tools/cli/commands.h"
#include "tools/cli/json.h"
#include "tools/cli/plan_file.h"
#include "tools/cli/print.h"

namespace ingot::cli {
namespace {

Row port_row(std::size_t index, const TensorInfo& port) {
  return {
      std::to_string(index),
      port.alias.empty() ? std::string(port.name) : fmt::format("{} or {}", port.name, port.alias),
      describe(port.type, shape_of(port)),
      port.scale == 0 ? "" : fmt::format("scale {}, zero point {}", port.scale, port.zero_point)};
}

Row step_row(const Plan& plan, std::size_t index) {
  const StepInfo step = plan.step(index);
  return {std::to_string(index), std::string(step.kernel->name), step.has_shader ? "vulkan" : "",
          with_commas(plan.step_work(index)), std::string(step.name)};
}

template <typename MakeRow>
void print_section(std::string_view title, std::string_view alignment, std::size_t count,
                   MakeRow make_row) {
  if (count == 0) return;
  std::vector<Row> rows(count);
  for (std::size_t i = 0; i < count; ++i) rows[i] = make_row(i);
  print("\n{}\n", title);
  print_table(alignment, std::move(rows));
}

}  // namespace

void execute(const InspectCommand& command) {
  const PlanFile plan(command.plan);
  if (command.json) return print("{}\n", to_json(*plan));
  print_costs(command.plan, *plan);
  print_section("inputs", "><<<", plan->input_count(),
                [&](std::size_t i) { return port_row(i, plan->input(i)); });
  print_section("outputs", "><<<", plan->output_count(),
                [&](std::size_t i) { return port_row(i, plan->output(i)); });
  print_section("metadata", "<<", plan->metadata_count(), [&](std::size_t i) {
    return Row{std::string(plan->metadata(i).key), std::string(plan->metadata(i).value)};
  });
  print_section("steps (kernel, work, name)", "><<><", plan->step_count(),
                [&](std::size_t i) { return step_row(*plan, i); });
}

}  // namespace ingot::cli
