// Visits and checks the runs of the examples.
#include "compiler/quantize/runs.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/print.h"

namespace ingot::quant {
namespace {

constexpr std::size_t kOneIn = 5;
constexpr std::size_t kLeastRuns = 10;

constexpr float kOutlierRatio = 5;

float largest_in(const Tensor& tensor) {
  float largest = 0;
  for (const float x :
       tensor.type == Type::kFloat32 ? tensor.values<float>() : std::span<const float>())
    largest = std::max(largest, std::abs(x));
  return largest;
}

// The largest magnitudes of one input's runs, counted in quarters of an octave.
struct Peaks {
  static constexpr int kDroppedBits = 21;

  void add(float peak, std::size_t number) {
    ++counts[(std::bit_cast<std::uint32_t>(peak) >> kDroppedBits) + (peak > 0 ? 1 : 0)];
    ++total;
    if (peak > largest) std::tie(largest, example) = std::pair(peak, number);
  }
  // Returns a magnitude that 95% of the runs stay below.
  float usual() const {
    auto bin = counts.rbegin();
    for (std::size_t above = bin->second; above <= std::max<std::size_t>(total / 20, 1);)
      above += (++bin)->second;
    return std::bit_cast<float>(bin->first << kDroppedBits);
  }

  std::map<std::uint32_t, std::size_t> counts;
  std::size_t total = 0;
  float largest = 0;
  std::size_t example = 0;
};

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

bool Outliers::include(const Run& run) const {
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (largest_in(run.inputs[i]) > limits[i]) return true;
  }
  return false;
}

Outliers check_examples(Graph& graph, const QuantizeOptions& options) {
  std::vector<Peaks> peaks(graph.inputs().size());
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
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const std::size_t number = options.examples.count == 1 ? run : index;
        check_input(graph.inputs()[i], inputs[i], number);
        peaks[i].add(largest_in(inputs[i]), number);
      }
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

  Outliers outliers;
  for (const Peaks& own : peaks) {
    const float usual = own.usual();
    if (own.largest > outliers.limits.emplace_back(usual > 0 ? kOutlierRatio * usual : HUGE_VALF)) {
      graph.remarks().notes.push_back(fmt::format(
          "example {} has {:g} in input '{}', where nearly all stay below {:.3g}; if that is no "
          "real value, leave it out for finer steps",
          own.example, own.largest, graph.inputs()[outliers.limits.size() - 1].name, usual));
    }
  }
  return outliers;
}

}  // namespace ingot::quant
