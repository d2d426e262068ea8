// `ingot run`: runs a plan on tensors, images, data sets, a table or a sound, and prints or saves
// the outputs.
#include <algorithm>
#include <cmath>

#include "host/error.h"
#include "host/os/file.h"
#include "host/progress.h"
#include "tools/cli/commands.h"
#include "tools/cli/data_sets.h"
#include "tools/cli/run_outputs.h"
#include "tools/cli/run_rows.h"
#include "tools/cli/series.h"
#include "tools/device/device.h"
#include "tools/files/boxes.h"
#include "tools/files/frame.h"
#include "tools/files/key_file.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/files/tensor_file.h"
#include "tools/report/dump.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kShown = 10;

// Prints the first `kShown` elements and, if there are more, the tensor's minimum and maximum.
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

// Prints the class names of the first `kShown` elements, if the output has string class labels.
void print_labels(const Plan& plan, std::size_t output, const Tensor& tensor) {
  if (plan.label_count(output) == 0) return;
  const std::vector<std::int64_t> numbers = tensor.integers();
  std::string line = " ";
  for (std::size_t i = 0; i < std::min(numbers.size(), kShown); ++i)
    line += fmt::format(" '{}'", printable(plan.label(output, numbers[i])));
  print("{}{}\n", line, numbers.size() > kShown ? " ..." : "");
}

// Lists the boxes in `outputs`, and returns the picture with them. The plan's metadata may name the
// classes.
Bytes draw(const RunCommand& command, const Plan& plan, std::span<const Tensor> outputs) {
  const Bytes file = read_file(command.inputs[0]);
  require(is_image(file), "--draw needs a PNG or JPEG file as the first input");
  const std::optional<CameraFacts> camera = CameraFacts::of(plan, 0);
  const Picture picture = camera ? locate_image(file, plan.input(0), *camera, command.images)
                                 : parse_picture(file, plan.input(0), command.images);
  const std::vector<Detection> boxes = find_boxes(outputs, picture, class_names(plan));
  if (boxes.empty()) print("no boxes\n");
  for (const Detection& box : boxes) {
    print("{} {:.2f}: x {} to {}, y {} to {}\n", printable(box.label), box.score, box.columns[0],
          box.columns[1], box.rows[0], box.rows[1]);
  }
  return draw_boxes(picture, boxes);
}

void run_table(const RunCommand& command, const Plan& plan) {
  require(command.inputs.size() == 1, "a table holds all of the inputs, so give -i no other file");
  require(command.dump.empty() && command.drawing.empty(),
          "{} takes one set of inputs, not a table", command.dump.empty() ? "--draw" : "--dump");
  require(command.images == ImageOptions{}, "the options for images do not apply to a table");
  require(extension_of(command.out) != ".npy",
          "a table gives a table; name a .csv file or a folder");
  const fs::path out = is_table(command.out) ? command.out : command.out / RunOutputs::kTableName;
  check_is_another_file(out, command.inputs[0], "output", "input", "-o");
  Device device(plan, command.device);
  const std::string text =
      run_rows(device, plan, command.inputs[0], command.table, command.reset, command.stream);
  if (command.out.empty()) return print("{}", text);
  RunOutputs results;
  results.protect(command.inputs);
  results.add_table(out, text);
  if (!is_table(command.out)) results.clear_others(command.out, /*has_sets=*/false);
  results.write();
}

}  // namespace

void execute(RunCommand command) {
  PlanFile plan(command.plan);
  command.device.trailer = trailer_of(plan.file());
  plan.select(command.entry);
  if (std::ranges::any_of(command.inputs, is_table)) return run_table(command, *plan);
  Notes notes;
  std::optional<Series> series = read_sound_series(command, *plan, notes);
  for (const std::string& text : notes) note(text);
  require(series || !command.rate, "--rate applies only to a sound file");
  if (!series) series = read_stack_series(command, *plan);
  if (series && series->is_stacked) return run_series(command, *plan, *series);
  require(
      !is_table(command.out),
      "-o names a table, which only a table, a sound or a stack of examples gives; name a folder");
  RunOutputs results;
  results.protect({&command.plan, 1});
  results.protect(command.inputs);
  const auto deliver = [&](const std::vector<Tensor>& outputs, const fs::path& set) {
    if (!command.out.empty()) return results.add_set(command.out / set, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      print("{}output {} '{}': {}\n", set.empty() ? "" : fmt::format("set {}, ", set.string()), i,
            printable(plan->output(i).name), describe(outputs[i].type, outputs[i].shape));
      print_summary(outputs[i]);
      print_labels(*plan, i, outputs[i]);
    }
  };

  if (command.data.empty()) {
    const std::vector<Tensor> inputs =
        series ? series->inputs(0) : read_inputs(*plan, command.inputs, command.images);
    Device device(*plan, command.device);
    device.write_inputs(inputs);
    if (command.dump.empty()) {
      device.run();
    } else {
      results.add_dump(command.dump, run_and_dump(device, *plan));
    }
    const std::vector<Tensor> outputs = device.read_outputs();
    if (!command.drawing.empty())
      results.add_drawing(command.drawing, draw(command, *plan, outputs));
    if (command.drawing.empty() || !command.out.empty()) deliver(outputs, {});
  } else {
    const std::vector<fs::path> sets = find_sets(command.data);
    Device device(*plan, command.device);
    ProgressLine progress;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (!command.out.empty()) progress.show(i, sets.size(), "sets");
      if (command.reset) device.reset();
      results.protect(files_in_set(sets[i], Side::kInput));
      deliver(run_set(device, sets[i], read_set(*plan, Side::kInput, sets[i], command.images)),
              sets[i].filename());
    }
  }
  if (!command.out.empty()) results.clear_others(command.out, !command.data.empty());
  results.write();
}

}  // namespace ingot::tools
