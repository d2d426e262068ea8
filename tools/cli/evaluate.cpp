// `ingot evaluate`: measures a plan's accuracy, or its agreement with another plan or a model.
#include "tools/cli/evaluate.h"

#include <algorithm>
#include <cmath>

#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "host/progress.h"
#include "tools/device/device.h"
#include "tools/files/key_file.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/report/layer_errors.h"

namespace ingot::tools {
namespace {

using Reals = std::vector<double>;

// A plan on its device, with the examples as it takes them.
class Contender {
 public:
  Contender(const Plan& of, const DeviceOptions& where, const ExampleSource& source)
      : plan(of), collection(open_examples(source, of)), device(of, where) {
    require(plan.output_count() != 0, "the plan has no outputs");
  }

  // Returns the real numbers of each output.
  std::vector<Reals> run(const Example& example, std::size_t run) {
    if (run == 0) device.reset();
    device.write_inputs(example.inputs(run));
    device.run();
    std::vector<Reals> outputs;
    for (const Tensor& tensor : device.read_outputs()) {
      const TensorInfo port = plan.output(outputs.size());
      for (double& x : outputs.emplace_back(tensor.numbers()))
        x = port.scale != 0 ? port.scale * (x - port.zero_point) : x;
    }
    return outputs;
  }

  // The first output has an item's class if that is one plain integer, and otherwise its scores.
  std::size_t scores() const {
    return static_cast<std::size_t>(count_elements(shape_of(plan.output(0)))) /
           collection.rows_in_a_run;
  }
  bool gives_class() const {
    return scores() == 1 && !is_float(plan.output(0).type) && plan.output(0).scale == 0;
  }
  std::size_t count_classes() const {
    return gives_class() ? SIZE_MAX : std::max<std::size_t>(scores(), 2);
  }
  std::size_t class_of(std::size_t row, double threshold) const {
    const std::span own = std::span(gathered).subspan(row * scores(), scores());
    if (gives_class()) return own[0] >= 0 ? static_cast<std::size_t>(own[0]) : SIZE_MAX;
    return own.size() == 1 ? (own[0] > threshold ? 1 : 0)
                           : static_cast<std::size_t>(std::ranges::max_element(own) - own.begin());
  }

  // An item of several runs gets the sum of their scores, or the highest of a single score.
  void gather(const Reals& first_output, bool is_new) {
    if (is_new || gives_class()) gathered = first_output;
    for (std::size_t i = 0; !is_new && !gives_class() && i < gathered.size(); ++i)
      gathered[i] =
          scores() == 1 ? std::max(gathered[i], first_output[i]) : gathered[i] + first_output[i];
  }

  const Plan& plan;
  Collection collection;
  Device device;
  Reals gathered;
};

// The error of an output, and how its elements spread from run to run.
struct OutputError {
  void add(const Reals& got, const Reals& expected) {
    require(got.size() == expected.size(),
            "an output has {} elements in the plan, and {} in the other", got.size(),
            expected.size());
    runs += 1;
    means.resize(std::max(means.size(), expected.size()));
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (!std::isfinite(expected[i])) continue;
      const double step = expected[i] - means[i];
      means[i] += step / runs;
      deviations += step * (expected[i] - means[i]);
      errors += std::isnan(got[i]) ? HUGE_VAL : (got[i] - expected[i]) * (got[i] - expected[i]);
    }
  }

  double runs = 0;
  Reals means;
  double deviations = 0;
  double errors = 0;
};

std::vector<std::string> classes_of(const Plan& plan) {
  std::vector<std::string> names(plan.label_count(0));
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = plan.label(0, static_cast<std::int64_t>(i));
  return names.empty() ? class_names(plan) : names;
}

std::vector<std::pair<std::string, double>> compare_layers(Contender& own, Contender& other) {
  constexpr std::size_t kMostExamples = 32;
  const std::size_t all = own.collection.examples.count, count = std::min(all, kMostExamples);
  LayerErrors errors;
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<std::vector<Dumped>> dumps;
    for (Contender* each : {&own, &other}) {
      const Example example = each->collection.examples.open(i * all / count);
      const std::size_t last = std::min(example.runs - 1, example.warm_up + kMostExamples);
      each->device.reset();
      for (std::size_t run = 0; run < last; ++run) each->run(example, run);
      each->device.write_inputs(example.inputs(last));
      dumps.push_back(run_and_dump(each->device, each->plan));
    }
    errors.add(dumps[0], dumps[1]);
  }
  return errors.shares();
}

}  // namespace

Evaluation evaluate_plan(const Plan& plan, const DeviceOptions& where, const ExampleSource& source,
                         Labels labels, const Plan* other, bool compares_layers) {
  Contender own(plan, where, source);
  const Collection& collection = own.collection;
  std::unique_ptr<Contender> rival;
  if (other != nullptr) {
    constexpr const char* kAdvice =
        "compile the model with the plan's --state, --camera, --audio and shapes, and give "
        "--against that plan";
    require(
        other->input_count() == plan.input_count() && other->output_count() == plan.output_count(),
        "the two have different inputs or outputs; {}", kAdvice);
    rival = std::make_unique<Contender>(*other, DeviceOptions{.backend = monitor::Backend::kCpu},
                                        source);
    require(rival->scores() == own.scores() &&
                rival->collection.examples.count == collection.examples.count,
            "the two have different shapes; {}", kAdvice);
  }
  const bool are_folders = labels.empty();
  if (are_folders) labels = collection.folders;
  require(!labels.empty() || rival,
          "give --labels or --against, or a folder with a subfolder for each class");
  // A text file may start with a heading.
  if (labels.size() == collection.items + 1 && std::ranges::count(labels, labels[0]) == 1 &&
      std::isalpha(static_cast<unsigned char>(labels[0][0])) != 0)
    labels.erase(labels.begin());
  require(labels.empty() || labels.size() == collection.items, "it has {} for {}",
          count_of(labels.size(), "label"), count_of(collection.items, "example"));

  Evaluation found{.classes = classes_of(plan)};
  const Shape scores = shape_of(plan.output(0));
  const bool has_classes =
      plan.output(0).lengths.empty() && own.scores() != 0 &&
      (scores.empty() || std::ranges::count(scores, own.scores()) != 0 || own.scores() == 1);
  require(labels.empty() || has_classes,
          "labels need a first output with a score for each class, and it is {}",
          describe(plan.output(0)));
  const std::vector<std::size_t> truths =
      labels.empty()
          ? std::vector<std::size_t>()
          : number_labels(labels, are_folders, own.count_classes(), found.classes, source);
  const auto tally = [](std::optional<std::size_t>& count, bool holds) {
    count = count.value_or(0) + (holds ? 1 : 0);
  };
  // A single score is a probability, unless one turns out to be beyond 0 to 1. So both are counted.
  Evaluation of_logits = found;
  bool has_logits = false;
  const auto judge = [&](std::size_t item, std::size_t row) {
    for (const auto& [to, threshold] : {std::pair(&found, 0.5), std::pair(&of_logits, 0.0)}) {
      ++to->examples;
      if (!has_classes) continue;
      const std::size_t given = own.class_of(row, threshold),
                        others = rival ? rival->class_of(row, threshold) : 0;
      if (rival) tally(to->agreeing, given == others);
      if (!truths.empty()) tally(to->right, given == truths[item]);
      if (!truths.empty() && rival) tally(to->others_right, others == truths[item]);
      ++to->confusion[{truths.empty() ? others : truths[item], given}];
    }
    has_logits = has_logits ||
                 (has_classes && own.scores() == 1 && std::abs(own.gathered[row] - 0.5) > 0.51);
  };

  std::vector<OutputError> errors(rival ? plan.output_count() : 0);
  ProgressLine progress;
  for (std::size_t index = 0; index < collection.examples.count; ++index) {
    const Example example = collection.examples.open(index);
    const Example twin = rival ? rival->collection.examples.open(index) : example;
    require(twin.runs == example.runs,
            "the two cut a sound into different runs; give --against a plan with the same --audio");
    for (std::size_t run = 0; run < example.runs; ++run) {
      progress.show(found.examples, collection.items, "examples");
      const std::vector<Reals> got = own.run(example, run),
                               expected = rival ? rival->run(twin, run) : got;
      if (run < example.warm_up) continue;
      for (std::size_t i = 0; i < errors.size(); ++i) errors[i].add(got[i], expected[i]);
      own.gather(got[0], collection.has_rows || run == example.warm_up);
      if (rival) rival->gather(expected[0], collection.has_rows || run == example.warm_up);
      const std::size_t first = (index + run) * collection.rows_in_a_run;
      for (std::size_t row = 0; collection.has_rows &&
                                row < std::min(collection.rows_in_a_run, collection.items - first);
           ++row)
        judge(first + row, row);
    }
    if (!collection.has_rows) judge(index, 0);
  }
  if (has_logits) found = of_logits;
  for (const OutputError& output : errors) {
    if (output.deviations > 0)
      found.error = std::max(found.error.value_or(0), std::sqrt(output.errors / output.deviations));
  }
  if (rival && compares_layers) found.layers = compare_layers(own, *rival);
  return found;
}

void execute(const EvaluateCommand& command) {
  if (!command.html.empty()) check_replaces_only_a_page(command.html);
  PlanFile plan(command.plan);
  plan.select(command.entry);
  std::unique_ptr<PlanFile> other;
  if (!command.against.empty()) {
    Bytes file = read_file(command.against);
    const bool is_plan = file.size() >= 8 &&
                         to_bytes(std::string("INGT")) == Bytes(file.begin() + 4, file.begin() + 8);
    other = std::make_unique<PlanFile>(
        command.against,
        is_plan ? std::move(file) : compile(command.against, {.self_test = false}).plan);
    if ((*other)->entry_point_count() > 1) other->select(command.entry);
  }
  EvaluateCommand own = command;
  own.device.trailer = trailer_of(plan.file());
  Labels labels = read_labels(own.examples, command.labels, command.label_column);
  const Evaluation found = evaluate_plan(*plan, own.device, own.examples, std::move(labels),
                                         other ? &**other : nullptr, !command.html.empty());
  if (!command.html.empty())
    write_files({{OutputFile{command.html, to_bytes(to_html(found, command.plan.string()))}}});
  print("{}", command.json ? to_json(found) + "\n" : to_text(found));
}

}  // namespace ingot::tools
