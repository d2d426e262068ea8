#include "compiler/error.h"
#include "tools/cli/assignments.h"
#include "tools/cli/commands.h"
#include "tools/cli/data_sets.h"
#include "tools/device/device.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/files/tensor_file.h"
#include "tools/text/progress.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

// Files that are just what the inputs take need no plan to be read. For any others, a first plan
// tells how to convert them, or what is wrong with them.
Compiled compile_with_test_inputs(const CompileCommand& command, const fs::path& set) {
  CompileOptions options = command.options;
  try {
    for (const fs::path& file : files_in_set(set, Side::kInput))
      options.test_inputs.push_back(read_tensor_file(file));
    return compile(command.model, options);
  } catch (const Error&) {
    const PlanFile plan(command.plan, compile(command.model, command.options).plan);
    options.test_inputs = read_set(*plan, Side::kInput, set);
    return compile(command.model, options);
  }
}

Compiled compile_with_progress(CompileCommand command, std::span<const fs::path> sets) {
  ProgressLine progress;
  command.options.on_stage = [&](std::string_view stage) {
    progress.show(fmt::format("{}...", stage));
  };
  return !sets.empty() && command.options.self_test
             ? compile_with_test_inputs(command, sets.front())
             : compile(command.model, command.options);
}

// Throws unless the plan gives the outputs of every set.
void check_against(const CompileCommand& command, const Plan& plan,
                   std::span<const fs::path> sets) {
  Device device(plan, {.backend = monitor::Backend::kCpu});
  std::string differences;
  std::size_t failed_sets = 0;
  for (const fs::path& set : sets) {
    const std::vector<Tensor> expected = read_set(plan, Side::kOutput, set);
    const std::vector<Tensor> got = run_set(device, set, read_set(plan, Side::kInput, set));
    const std::size_t size_before = differences.size();
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (const auto difference = find_difference(got[i], expected[i], command.tolerance)) {
        differences += fmt::format("\n  {} '{}': {}", files_in_set(set, Side::kOutput)[i].string(),
                                   printable(plan.output(i).name), *difference);
      }
    }
    failed_sets += differences.size() != size_before;
  }
  require(failed_sets == 0,
          "{} was not written: it disagrees with {} of {} in {} (floats within --atol {} and "
          "--rtol {}){}",
          command.plan.string(), with_commas(failed_sets), count_of(sets.size(), "set"),
          command.test_data.string(), command.tolerance.absolute, command.tolerance.relative,
          differences);
}

}  // namespace

void execute(CompileCommand command) {
  read_constant_files(command.options);
  for (const std::string& name : command.cameras)
    command.options.import.cameras[name] = command.scaling;
  check_is_another_file(command.plan, command.model, "plan", "model", "-o");
  const auto sets =
      command.test_data.empty() ? std::vector<fs::path>() : find_sets(command.test_data);
  Compiled compiled = compile_with_progress(command, sets);
  const PlanFile plan(command.plan, std::move(compiled.plan));
  if (!sets.empty()) check_against(command, *plan, sets);
  write_files({{OutputFile{command.plan, to_bytes(plan->bytes())}}});

  print("{}", describe_costs(command.plan.string(), *plan));
  if (!compiled.fullest_step.empty()) {
    print("The arena is fullest at '{}', with {} bytes live.\n", printable(compiled.fullest_step),
          with_commas(compiled.live_bytes));
  }
  if (!sets.empty())
    print("It agrees with {} in {}.\n", count_of(sets.size(), "set"), command.test_data.string());
  for (const std::string& text : compiled.notes) note(text);
}

}  // namespace ingot::tools
