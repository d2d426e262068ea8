// `ingot compile`: compiles a model, checks the plan against any test data, and writes the plan.
#include <algorithm>
#include <numeric>

#include "compiler/entry_points.h"
#include "compiler/import.h"
#include "compiler/program/evaluate.h"
#include "host/error.h"
#include "host/os/file.h"
#include "host/progress.h"
#include "tools/cli/assignments.h"
#include "tools/cli/commands.h"
#include "tools/cli/data_sets.h"
#include "tools/cli/labels.h"
#include "tools/cli/output_steps.h"
#include "tools/device/device.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/files/tensor_file.h"
#include "tools/report/instructions.h"
#include "tools/report/pools.h"
#include "tools/report/tuning.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

// Compiles the model with the inputs in the folder `set` as the self-test's inputs. It first tries
// the files as they are, which works if they match the model's inputs exactly. If that fails, it
// compiles a preliminary plan, whose inputs show how to convert the files or what is wrong with
// them.
Compiled compile_with_test_inputs(const CompileCommand& command, const fs::path& set) {
  CompileOptions options = command.options;
  try {
    for (const fs::path& file : files_in_set(set, Side::kInput))
      options.test_inputs.push_back(read_tensor_file(file));
    return compile(command.models, options);
  } catch (const Error&) {
    options.print_after.clear();
    options.test_inputs.clear();
    const PlanFile plan(command.plan, compile(command.models, options).plan);
    options.print_after = command.options.print_after;
    options.test_inputs = read_set(*plan, Side::kInput, set);
    return compile(command.models, options);
  }
}

Compiled compile_with_progress(CompileCommand command, std::span<const fs::path> sets) {
  ProgressLine progress;
  command.options.on_stage = [&](std::string_view stage) {
    progress.show(fmt::format("{}...", stage));
  };
  if (command.options.quantize) {
    command.options.quantize->on_progress = [&](std::string_view stage, std::size_t done,
                                                std::size_t total) {
      progress.show(done, total, stage);
    };
    calibrate_with(command.calibration, command.options,
                   [&](const CompileOptions& options) { return compile(command.models, options); });
  }
  command.options.on_print = [&](std::string_view text) { print("{}", text); };
  return !sets.empty() && command.options.self_test
             ? compile_with_test_inputs(command, sets.front())
             : compile(command.models, command.options);
}

// Returns the quantisation step sizes (see `step_sizes`) of each output. A plan does not record
// which float outputs come from a dequantisation, so this imports the model again.
std::vector<std::vector<double>> steps_of_outputs(const CompileCommand& command) {
  std::vector<ModelFile> models;
  models.reserve(command.models.size());
  for (const fs::path& path : command.models)
    models.push_back({path.stem().string(), read_file(path), path.parent_path()});
  Graph graph(evaluate);
  import_model(models[0].bytes, models[0].folder,
               list_entry_points(models, command.options)[0].options, graph);
  std::vector<std::vector<double>> sizes;
  for (const GraphPort& output : graph.outputs()) sizes.push_back(step_sizes(output.value));
  return sizes;
}

// The differences between a plan's outputs and the expected ones.
struct Disagreement {
  // The limit, in quantisation steps, for differences that rounding can explain. Later layers,
  // above all a softmax, amplify a hidden layer's rounding: LiteRT's default kernels differ by 17
  // steps on MLPerf Tiny's ResNet. `advice` blames rounding only if the outputs that differ are off
  // by at most this limit on average, and none by more than twice the limit.
  static constexpr std::size_t kStepsOfRounding = 32;

  std::string lines;
  std::size_t sets = 0;
  // The largest error, in quantisation steps, of each quantised output that differs.
  std::vector<std::size_t> steps;
  bool has_other_errors = false;

  std::string advice() const {
    if (has_other_errors || steps.empty()) return "";
    const std::size_t most_steps = std::ranges::max(steps);
    if (most_steps > 2 * kStepsOfRounding ||
        std::reduce(steps.begin(), steps.end()) > steps.size() * kStepsOfRounding)
      return "";
    return fmt::format(
        "\nOnly quantised outputs differ, by at most {}, so the likely cause is rounding. Ingot "
        "rounds a TFLite model as the reference kernels of TensorFlow Lite 2.19 do. Later LiteRT, "
        "XNNPACK and ONNX Runtime round some layers differently, and that adds up over the layers. "
        "To accept it, give --steps {}",
        count_of(most_steps, "step"), most_steps);
  }
};

Disagreement compare_sets(const CompileCommand& command, const Plan& plan,
                          std::span<const fs::path> sets, bool resets) {
  Device device(plan, {.backend = monitor::Backend::kCpu,
                       .operator_files = command.options.import.operator_files});
  // Each output's quantisation steps. They are computed only when an output first differs.
  std::vector<std::vector<double>> sizes;
  std::vector<Tolerance> tolerances(plan.output_count(), command.tolerance);
  for (const fs::path& set : sets) {
    const std::vector<Tensor> expected = read_set(plan, Side::kOutput, set);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      double& largest = tolerances[i].largest_elsewhere;
      largest = std::max(largest, largest_finite_magnitude(expected[i].numbers()));
    }
  }
  Disagreement found;
  for (const fs::path& set : sets) {
    if (resets) device.reset();
    const std::vector<Tensor> expected = read_set(plan, Side::kOutput, set);
    const std::vector<Tensor> got = run_set(device, set, read_set(plan, Side::kInput, set));
    const std::size_t size_before = found.lines.size();
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!find_difference(got[i], expected[i], tolerances[i])) continue;
      if (sizes.empty()) sizes = steps_of_outputs(command);
      const auto difference = find_difference(got[i], expected[i], tolerances[i], sizes.at(i));
      if (!difference) continue;
      found.lines += fmt::format("\n  {} '{}': {}{}", files_in_set(set, Side::kOutput)[i].string(),
                                 printable(plan.output(i).name), difference->text,
                                 command.tolerance.steps != 0 && sizes[i].empty()
                                     ? "; it is not quantised, so --steps does not apply"
                                     : "");
      if (difference->steps) found.steps.push_back(*difference->steps);
      found.has_other_errors |= !difference->steps;
    }
    found.sets += found.lines.size() != size_before;
  }
  return found;
}

// Throws unless the plan reproduces the expected outputs of every data set in `sets`.
void check_against(const CompileCommand& command, const Plan& plan,
                   std::span<const fs::path> sets) {
  const Disagreement found = compare_sets(command, plan, sets, command.reset);
  if (found.sets == 0) return;
  std::string advice = found.advice();
  if (plan.state_bytes() != 0 && !command.reset) {
    const Disagreement afresh = compare_sets(command, plan, sets, true);
    if (afresh.sets == 0 || (advice.empty() && !afresh.advice().empty())) {
      advice =
          "\nThe state carries on from set to set, but these sets were each made from the initial "
          "state. Give --reset" +
          afresh.advice();
    }
  }
  fail("{} was not written: it disagrees with {} of {} in {}{}{}", command.plan.string(),
       with_commas(found.sets), count_of(sets.size(), "set"), command.test_data.string(),
       found.lines, advice);
}

// Describes the plan's instructions. To learn what a budget for RAM adds, it compiles the model
// again with no budget.
std::string describe_speed(const CompileCommand& command, const Plan& plan) {
  if (!command.options.memory.ram_bytes || command.options.quantize || !estimate_instructions(plan))
    return describe_instructions(plan);
  CompileOptions options = command.options;
  options.memory.ram_bytes.reset();
  options.flash_bytes.reset();
  options.self_test = false;
  options.print_after.clear();
  const PlanFile unbudgeted(command.plan, compile(command.models, options).plan);
  return describe_instructions(plan, &*unbudgeted);
}

}  // namespace

void execute(CompileCommand command) {
  read_constant_files(command.options);
  if (command.has_scaling) command.camera.scaling = for_bytes(command.scaling);
  for (const std::string& name : command.cameras)
    command.options.import.cameras[name] = command.camera;
  command.calibration.reset = command.reset;
  read_labels(command.calibration, {}, command.label_column);
  if (command.cameras.empty()) {
    command.calibration.images.scaling = command.scaling;
    command.calibration.images.is_bgr = command.camera.is_bgr;
  }
  require(
      command.test_data.empty() || !command.options.quantize,
      "--test-data asks for exact results, so it cannot go with --quantize; use `ingot evaluate`");
  if (!command.audio.empty()) command.options.import.microphones[command.audio] = command.features;
  for (const fs::path& model : command.models)
    check_is_another_file(command.plan, model, "plan", "model", "-o");
  // A damaged plan may lack the "INGT" identifier, so also allow replacing any file whose name,
  // after following symbolic links, ends in .plan.
  check_replaces_only("plan", command.plan, "-o", [&](std::string_view text) {
    return text.find("INGT") == 4 || fs::canonical(command.plan).extension() == ".plan";
  });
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
  print("{}{}{}", describe_pools(*plan), describe_speed(command, *plan), compiled.quantization);
  constexpr std::size_t kMostUntunedLayers = 20;
  print("{}", describe_untuned(*plan, kMostUntunedLayers));
  if (!sets.empty())
    print("It agrees with {} in {}.\n", count_of(sets.size(), "set"), command.test_data.string());
  for (const std::string& text : compiled.notes) note(text);
}

}  // namespace ingot::tools
