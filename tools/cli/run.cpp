#include <algorithm>
#include <cmath>

#include "tools/cli/commands.h"
#include "tools/cli/data_sets.h"
#include "tools/cli/device.h"
#include "tools/cli/npy.h"
#include "tools/cli/output_files.h"
#include "tools/cli/plan_file.h"

namespace ingot::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kShown = 10;

// The first elements and, if there are more, the extremes of them all.
void print_summary(const Tensor& tensor) {
  const std::vector<double> numbers = tensor.numbers();
  std::string line = " ";
  for (std::size_t i = 0; i < std::min(numbers.size(), kShown); ++i)
    line += " " + element_text(tensor, i);
  if (numbers.size() <= kShown) return print("{}\n", line);

  std::size_t least = 0;
  std::size_t most = 0;
  std::size_t nans = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    nans += std::isnan(numbers[i]);
    if (numbers[i] < numbers[least] || std::isnan(numbers[least])) least = i;
    if (numbers[i] > numbers[most] || std::isnan(numbers[most])) most = i;
  }
  print("{} ...\n  least {} (element {}), most {} (element {}){}\n", line,
        element_text(tensor, least), least, element_text(tensor, most), most,
        nans == 0 ? "" : ", " + count_of(nans, "NaN"));
}

// The names of the first elements, if the output is of class labels that were strings.
void print_labels(const Plan& plan, std::size_t output, const Tensor& tensor) {
  if (plan.label_count(output) == 0) return;
  const std::vector<std::int64_t> numbers = tensor.integers();
  std::string line = " ";
  for (std::size_t i = 0; i < std::min(numbers.size(), kShown); ++i)
    line += fmt::format(" '{}'", printable(plan.label(output, numbers[i])));
  print("{}{}\n", line, numbers.size() > kShown ? " ..." : "");
}

}  // namespace

void execute(const RunCommand& command) {
  const PlanFile plan(command.plan);
  std::vector<OutputFile> files;
  const auto deliver = [&](const std::vector<Tensor>& outputs, const fs::path& set) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (command.out.empty()) {
        print("{}output {} '{}': {}\n", set.empty() ? "" : fmt::format("set {}, ", set.string()), i,
              printable(plan->output(i).name), describe(outputs[i].type, outputs[i].shape));
        print_summary(outputs[i]);
        print_labels(*plan, i, outputs[i]);
      } else {
        files.push_back({file_in_set(command.out / set, Side::kOutput, i), to_npy(outputs[i])});
      }
    }
  };

  if (command.data.empty()) {
    const std::vector<Tensor> inputs = read_inputs(*plan, command.inputs);
    Device device(*plan, command.device);
    device.write_inputs(inputs);
    device.run();
    deliver(device.read_outputs(), {});
  } else {
    const std::vector<fs::path> sets = find_sets(command.data);
    Device device(*plan, command.device);
    for (const fs::path& set : sets) {
      if (command.reset) device.reset();
      deliver(run_set(device, *plan, set), set.filename());
    }
  }
  write_files(files);
}

}  // namespace ingot::cli
