#include "compiler/error.h"
#include "tools/cli/assignments.h"
#include "tools/cli/commands.h"
#include "tools/cli/data_sets.h"
#include "tools/cli/device.h"
#include "tools/cli/npy.h"
#include "tools/cli/output_files.h"
#include "tools/cli/plan_file.h"

namespace ingot::cli {
namespace {

namespace fs = std::filesystem;

Compiled compile_with_test_inputs(const CompileCommand& command, const fs::path& set) {
  CompileOptions options = command.options;
  for (const fs::path& file : files_in_set(set, Side::kInput))
    options.test_inputs.push_back(read_npy(file));
  try {
    return compile(command.model, options);
  } catch (const Error&) {
    // If the inputs are to blame, a plan without them lets the message name the file.
    const PlanFile plan(command.plan, compile(command.model, command.options).plan);
    read_set(*plan, Side::kInput, set);
    throw;
  }
}

// Throws unless the plan gives the outputs of every set.
void check_against(const CompileCommand& command, const Plan& plan,
                   std::span<const fs::path> sets) {
  Device device(plan, {.backend = monitor::Backend::kCpu});
  std::string differences;
  std::size_t failed_sets = 0;
  for (const fs::path& set : sets) {
    const std::vector<Tensor> expected = read_set(plan, Side::kOutput, set);
    const std::vector<Tensor> got = run_set(device, plan, set);
    const std::size_t size_before = differences.size();
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (const auto difference = find_difference(got[i], expected[i], command.tolerance)) {
        differences += fmt::format("\n  {} '{}': {}", file_in_set(set, Side::kOutput, i).string(),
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
  std::error_code either_is_missing;
  require(!fs::equivalent(command.model, command.plan, either_is_missing),
          "the plan would replace the model {}; give -o another name", command.model.string());
  const auto sets =
      command.test_data.empty() ? std::vector<fs::path>() : find_sets(command.test_data);
  const Compiled compiled = !sets.empty() && command.options.self_test
                                ? compile_with_test_inputs(command, sets.front())
                                : compile(command.model, command.options);
  const PlanFile plan(command.plan, compiled.plan);
  if (!sets.empty()) check_against(command, *plan, sets);
  write_files({{OutputFile{command.plan, compiled.plan}}});

  print_costs(command.plan, *plan);
  if (!compiled.fullest_step.empty()) {
    print("The arena is fullest at '{}', with {} bytes live.\n", printable(compiled.fullest_step),
          with_commas(compiled.live_bytes));
  }
  if (!sets.empty())
    print("It agrees with {} in {}.\n", count_of(sets.size(), "set"), command.test_data.string());
  for (const std::string& text : compiled.notes) note(text);
}

}  // namespace ingot::cli
