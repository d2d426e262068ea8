// Runs a plan on a series of inputs, and delivers the results as a table or as stacked arrays.
#include "tools/cli/series.h"

#include <algorithm>

#include "host/error.h"
#include "host/print.h"
#include "host/progress.h"
#include "tools/cli/run_outputs.h"
#include "tools/cli/run_rows.h"
#include "tools/files/csv_records.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

// Appends a run's `outputs` to `stacks`, along a batch axis of one if they have it.
void stack_outputs(const Plan& plan, const std::vector<Tensor>& outputs,
                   std::vector<Tensor>& stacks) {
  stacks.resize(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Shape shape = outputs[i].shape;
    if (shape.empty() || plan.output(i).shape[0] != 1 || shape[0] != 1)
      shape.insert(shape.begin(), 1);
    if (!stacks[i].shape.empty()) {
      shape[0] = stacks[i].shape[0];
      require(shape == stacks[i].shape,
              "output '{}' changes its shape from run to run, so it cannot be stacked; name a .csv "
              "file",
              printable(plan.output(i).name));
      ++shape[0];
    }
    stacks[i].type = outputs[i].type;
    stacks[i].shape = shape;
    stacks[i].bytes.insert(stacks[i].bytes.end(), outputs[i].bytes.begin(), outputs[i].bytes.end());
  }
}

// Returns the names of the classes, if the plan's first output has a score for each.
std::vector<std::string> scored_classes(const Plan& plan) {
  std::vector<std::string> names = class_names(plan);
  const bool are_scored = plan.output_count() != 0 && plan.output(0).lengths.empty() &&
                          count_elements(shape_of(plan.output(0))) == std::ssize(names);
  return are_scored ? names : std::vector<std::string>();
}

// Returns a line of the table. A bounded output leaves the cells beyond its length empty.
std::string line_of(const Plan& plan, const std::vector<Tensor>& outputs,
                    const std::vector<std::string>& classes) {
  std::vector<std::string> cells;
  if (!classes.empty()) {
    const std::vector<double> scores = outputs[0].numbers();
    cells.push_back(to_text_cell(printable(
        classes[static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin())])));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    std::vector<std::string> own = cells_of(plan, i, outputs[i]);
    own.resize(static_cast<std::size_t>(count_elements(shape_of(plan.output(i)))));
    std::ranges::move(own, std::back_inserter(cells));
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace

void run_series(const RunCommand& command, const Plan& plan, const Series& series) {
  require(command.dump.empty() && command.drawing.empty(),
          "{} takes the inputs of one run, not a sound or a stack",
          command.dump.empty() ? "--draw" : "--dump");
  const bool makes_table = command.out.empty() || is_table(command.out);
  const std::vector<std::string> classes = scored_classes(plan);
  std::string table = makes_table ? fmt::format("{},{}{}", series.heading,
                                                classes.empty() ? "" : "class,", header_of(plan, 1))
                                  : "";
  std::vector<Tensor> stacks;
  Device device(plan, command.device);
  ProgressLine progress;
  for (std::size_t run = 0; run < series.runs; ++run) {
    if (!command.out.empty()) progress.show(run, series.runs, "runs");
    try {
      if (command.reset) device.reset();
      device.write_inputs(series.inputs(run));
      device.run();
    } catch (const Error& error) {
      fail("the run at {} {} failed: {}", series.heading, series.label(run), error.what());
    }
    if (run < series.warm_up) continue;
    if (makes_table)
      table +=
          fmt::format("{},{}", series.label(run), line_of(plan, device.read_outputs(), classes));
    if (!makes_table) stack_outputs(plan, device.read_outputs(), stacks);
    if (command.out.empty()) print("{}", std::exchange(table, {}));
  }
  if (command.out.empty()) return;
  RunOutputs results;
  results.protect({&command.plan, 1});
  results.protect(command.inputs);
  if (makes_table) {
    results.add_table(command.out, table);
  } else {
    results.add_set(command.out, stacks);
    results.clear_others(command.out, /*has_sets=*/false);
  }
  results.write();
}

}  // namespace ingot::tools
