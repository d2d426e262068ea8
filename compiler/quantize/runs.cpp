// Visits and checks the runs of the examples.
#include "compiler/quantize/runs.h"

#include <algorithm>
#include <cmath>

#include "host/print.h"

namespace ingot::quant {
namespace {

constexpr std::size_t kOneIn = 5;
constexpr std::size_t kLeastRuns = 10;

void check_input(const GraphPort& port, const Tensor& tensor, std::size_t example) {
  require(port.value->has_type(tensor.type, tensor.shape),
          "example {} is {} {}, and input '{}' is {} {}", example, to_string(tensor.type),
          to_string(tensor.shape), port.name, to_string(port.value->element()),
          to_string(port.value->shape()));
  require(tensor.type != Type::kFloat32 ||
              std::ranges::all_of(tensor.values<float>(), [](float x) { return std::isfinite(x); }),
          "example {} has NaN or an infinity in input '{}'; integers cannot hold those, so fill "
          "them in or leave the example out",
          example, port.name);
}

}  // namespace

void for_each_run(const QuantizeOptions& options, Part part, std::string_view stage,
                  const std::function<void(const Run&)>& visit, std::size_t most) {
  const std::size_t all = options.examples.count;
  const bool cuts_examples = all < kOneIn;
  const bool is_held_out = part == Part::kHeldOut;
  const std::size_t count = cuts_examples ? all : is_held_out ? all / kOneIn : all - all / kOneIn;
  const std::size_t taken = std::min(count, most);
  std::size_t counted = 0;
  for (std::size_t i = 0; i < taken && counted < most; ++i) {
    if (options.on_progress) options.on_progress(stage, i, taken);
    const std::size_t place = i * count / taken;
    const Example example = options.examples.open(cuts_examples ? place
                                                  : is_held_out ? place * kOneIn + kOneIn - 1
                                                                : place + place / (kOneIn - 1));
    const std::size_t cut = example.runs - (example.runs - example.warm_up) / kOneIn;
    const std::size_t first = cuts_examples && is_held_out ? cut : example.warm_up;
    const std::size_t end = cuts_examples && !is_held_out ? cut : example.runs;
    for (std::size_t run = 0; run < end && counted < most; ++run) {
      visit({example.inputs(run), run == 0, run >= first});
      counted += run >= first ? 1 : 0;
    }
  }
}

void check_examples(const Graph& graph, const QuantizeOptions& options) {
  std::vector<Tensor> first;
  bool differ = false;
  std::size_t runs = 0;
  std::size_t most_runs = 0;
  for (std::size_t index = 0; index < options.examples.count; ++index) {
    if (options.on_progress) options.on_progress("reading", index, options.examples.count);
    const Example example = options.examples.open(index);
    for (std::size_t run = 0; run < example.runs; ++run) {
      const std::vector<Tensor> inputs = example.inputs(run);
      require(inputs.size() == graph.inputs().size(), "example {} has {}, and the model has {}",
              index, count_of(inputs.size(), "input"), graph.inputs().size());
      for (std::size_t i = 0; i < inputs.size(); ++i)
        check_input(graph.inputs()[i], inputs[i], options.examples.count == 1 ? run : index);
      if (first.empty()) first = inputs;
      differ = differ || inputs != first;
    }
    runs += example.runs - example.warm_up;
    most_runs = std::max(most_runs, example.runs - example.warm_up);
  }
  require(runs >= kLeastRuns && (options.examples.count >= kOneIn || most_runs >= kOneIn),
          "--calibrate has only {}; give at least {}, and better 100 or more",
          count_of(runs, "example"), kLeastRuns);
  require(differ, "all the examples of --calibrate are the same; give real inputs of the model");
}

}  // namespace ingot::quant
