// Calibrates, and chooses the type of each tensor and of each layer's weights by trying each choice
// on a few examples.
#include "compiler/quantize/quantizer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/ops/ops.h"
#include "compiler/program/evaluate.h"
#include "host/print.h"

namespace ingot::quant {
namespace {

// The products and elements that all the trials of one search may take.
constexpr double kWorkOfASearch = 5e11;
constexpr std::size_t kMostSampleBytes = 32 << 20;
// The parts of a concatenation share a scale. With int8, one that is this much smaller would
// vanish.
constexpr float kWidestSpread = 16;
// A softmax gives nothing to an element this far below the largest. One as far below zero is
// masked.
constexpr float kSoftmaxReach = 12;
constexpr float kMasked = -1000;

// Returns the inputs of `softmax`, each raised to where it makes no difference.
std::vector<float> within_reach(Value softmax, std::span<const float> x) {
  const std::size_t axis = softmax->as<op::Softmax>()->axis;
  const auto count = static_cast<std::size_t>(softmax->shape()[axis]);
  const auto inner =
      static_cast<std::size_t>(count_between(softmax->shape(), axis + 1, softmax->rank()));
  std::vector<float> raised;
  for (std::size_t line = 0; line < x.size() / count; ++line) {
    const float* const first = &x[line / inner * count * inner + line % inner];
    float most = -HUGE_VALF;
    for (std::size_t i = 0; i < count; ++i) most = std::max(most, first[i * inner]);
    for (std::size_t i = 0; most > kMasked && i < count; ++i)
      raised.push_back(std::max(first[i * inner], most - kSoftmaxReach));
  }
  return raised;
}

}  // namespace

Quantizer::Quantizer(const Graph& graph, const QuantizeOptions& options, const Outliers& outliers,
                     bool starts_in_float)
    : graph_(graph),
      options_(options),
      roles_(graph, starts_in_float),
      ends_(graph, outliers),
      interpreter_(graph),
      histograms_(roles_.groups.size()),
      largest_(graph.size()) {
  calibrate();
  choose_ranges();
  for (Weights& weights : weights_) {
    if (options.on_progress)
      options.on_progress("rounding", index_of_weights_.at(weights.layers[0]->inputs[1]),
                          weights_.size());
    weights.moments->finish();
    weights.int8 = round(weights, 8);
  }
  if (options.type == Type::kInt8 && graph.allows_format(2)) choose_int16();
}

bool Quantizer::has_preprocessing() const {
  std::vector<bool> follows_layer(graph_.size());
  return std::ranges::any_of(roles_.nodes, [&](Value node) {
    follows_layer[node->id] =
        is_layer(node) ||
        std::ranges::any_of(node->inputs, [&](Value x) -> bool { return follows_layer[x->id]; });
    return !follows_layer[node->id] &&
           (roles_[node].role == Role::kArithmetic || roles_[node].role == Role::kCurve);
  });
}

void Quantizer::calibrate() {
  const std::size_t runs = std::max(options_.examples.count, options_.examples.open(0).runs);
  for (const Value node : roles_.nodes) {
    if (is_layer(node)) {
      const auto [entry, is_new] = index_of_weights_.emplace(node->inputs[1], weights_.size());
      if (is_new) weights_.push_back({.moments = std::make_unique<Moments>(Layer(node), runs)});
      weights_[entry->second].layers.push_back(node);
    }
    // The examples may miss most rows of a table.
    for (const Value table : roles_[node].role == Role::kPick ? picked_by(node) : Values()) {
      if (table->is_constant() && !uniform_value(table))
        histograms_[roles_[node].group.value_or(0)].add(interpreter_.floats(table));
    }
  }
  for_each_run(options_, Part::kCalibration, "calibrating", [&](const Run& run) {
    interpreter_.run(run, [&](Value node) {
      if (run.counts) observe(node);
    });
    if (ends_.judges(run)) ends_.learn(ends_.read(interpreter_));
  });
  require(ends_.vary(),
          "the model gives the same outputs for all the examples of --calibrate; give inputs like "
          "those that it was trained on");
}

void Quantizer::observe(Value node) {
  if (is_layer(node))
    weights_[index_of_weights_.at(node->inputs[1])].moments->add(
        Layer(node), interpreter_.floats(node->inputs[0]).data());
  const auto add = [&](Value to, std::span<const float> numbers) {
    require(histograms_[roles_[to].group.value_or(0)].add(numbers), "on an example, '{}' gives NaN",
            to->name);
  };
  const auto is_before_softmax = [&](Value x) {
    const Value lens = roles_[x].group ? roles_.groups[roles_[x].group.value_or(0)].lens : nullptr;
    return lens != nullptr && lens->is<op::Softmax>();
  };
  if (node->is<op::Softmax>() && is_before_softmax(node->inputs[0]))
    add(node->inputs[0], within_reach(node, interpreter_.floats(node->inputs[0])));
  // A pick may bring in a constant.
  const bool is_new =
      roles_.rounds(node) || (roles_[node].role == Role::kPick && !node->is<op::Carried>() &&
                              std::ranges::any_of(picked_by(node), &Node::is_constant));
  if (!is_new || is_before_softmax(node)) return;
  const std::span<const float> numbers = interpreter_.floats(node);
  add(node, numbers);
  for (const float x : numbers) largest_[node->id] = std::max(largest_[node->id], std::abs(x));
}

void Quantizer::choose_ranges() {
  for (std::size_t index = 0; index < roles_.groups.size(); ++index) {
    const Group& group = roles_.groups[index];
    const Histogram& histogram = histograms_[index];
    require(!histogram.is_empty(),
            "no example of --calibrate reaches '{}'; add some that take that branch",
            group.members.back()->name);
    const bool has_curve = group.lens != nullptr && !group.lens->is<op::Softmax>();
    const Lens lens = [&](const std::vector<float>& points) {
      return has_curve ? sample_curve(group.lens, roles_[group.lens].source, points) : points;
    };
    // The largest scores decide, so they must not be clipped to a tie.
    const bool needs_extremes =
        group.has_output || (group.lens != nullptr && !has_curve) ||
        std::ranges::find_first_of(group.members, ends_.nodes()) != group.members.end();
    narrow_.push_back(needs_extremes ? histogram.whole_range(Type::kInt8)
                                     : histogram.best_range(Type::kInt8, lens));
    wide_.push_back(has_curve ? histogram.best_range(Type::kInt16, lens)
                              : histogram.whole_range(Type::kInt16));
  }
}

RoundedWeights Quantizer::round(const Weights& weights, int bits) const {
  const Layer first(weights.layers[0]);
  // A filter that is nearly zero must still leave room for its bias among the sums.
  std::vector<float> least_scales(first.channels(), 1e-20F);
  for (const Value node : weights.layers) {
    const float step = narrow_[roles_[node->inputs[0]].group.value_or(0)].scale.scale;
    for (std::size_t n = 0; const float bias : Layer(node).bias()) {
      least_scales[n] = std::max(least_scales[n], std::abs(bias) / step * 0x1p-22F);
      ++n;
    }
  }
  return weights.moments->round(first, bits, least_scales);
}

void Quantizer::take_sample(std::size_t trials) {
  std::size_t bytes = 1;
  for (const GraphPort& port : graph_.inputs()) bytes += port.value->type.bytes();
  for (const Value end : ends_.nodes()) bytes += end->type.bytes();
  const double affordable = kWorkOfASearch / interpreter_.work() / static_cast<double>(trials);
  const auto runs = static_cast<std::size_t>(
      std::clamp(affordable, 2.0, graph_.states().empty() ? 128.0 : 2048.0));
  sample_.clear();
  for_each_run(
      options_, Part::kCalibration, "sampling",
      [&](const Run& run) {
        interpreter_.run(run);
        sample_.emplace_back(run, ends_.read(interpreter_));
      },
      std::clamp<std::size_t>(kMostSampleBytes / bytes, 2, runs));
}

// Returns the mean squared error that `change` causes at the ends, over their variance.
double Quantizer::harm_of(const Interpreter::Observer& change) {
  std::vector<double> sums;
  double runs = 0;
  for (const auto& [run, expected] : sample_) {
    interpreter_.run(run, change);
    if (!ends_.judges(run)) continue;
    ends_.add_errors(expected, ends_.read(interpreter_), sums);
    runs += 1;
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0) / std::max(runs, 1.0);
}

void Quantizer::choose_int16() {
  for (std::size_t index = 0; index < roles_.groups.size(); ++index) {
    const Values& members = roles_.groups[index].members;
    std::vector<float> sizes;
    for (const Value member : members) {
      if (largest_[member->id] > 0) sizes.push_back(largest_[member->id]);
    }
    if (!sizes.empty() && std::ranges::any_of(members, &Node::is<op::Concat>) &&
        roles_.groups[index].has_output &&
        std::ranges::max(sizes) > kWidestSpread * std::ranges::min(sizes))
      widened_.push_back(index);
  }
  // Returns the harm of int8 in the groups for which `is_narrow` holds.
  const auto harm_of_int8 = [&](const auto& is_narrow) {
    return harm_of([&](Value node) {
      const std::size_t group = roles_[node].group.value_or(0);
      if (roles_.rounds(node) && is_narrow(group)) narrow_[group].round(interpreter_.floats(node));
    });
  };
  const auto harm_of_the_rest = [&] {
    return harm_of_int8([&](std::size_t group) { return !is_wide(group); });
  };
  const double goal = std::min(kTolerableError, options_.most_error / 2);
  take_sample(roles_.groups.size());
  double harm = harm_of_the_rest();
  if (harm <= goal * goal) return;

  std::vector<std::pair<double, std::size_t>> harms;
  for (std::size_t index = 0; index < roles_.groups.size(); ++index) {
    if (options_.on_progress) options_.on_progress("choosing int16", index, roles_.groups.size());
    if (!is_wide(index))
      harms.emplace_back(harm_of_int8([&](std::size_t group) { return group == index; }), index);
  }
  // Harms add up, roughly. So each round widens what should be enough, and then tries it.
  std::ranges::sort(harms);
  while (harm > goal * goal && !harms.empty()) {
    double rest = 0;
    for (const auto& [own, index] : harms) rest += own;
    const double enough = std::max(rest * goal * goal / harm, rest / 8) * 0.9;
    do {
      rest -= harms.back().first;
      widened_.push_back(harms.back().second);
      harms.pop_back();
    } while (rest > enough && !harms.empty());
    harm = harm_of_the_rest();
  }
}

bool Quantizer::is_wide(std::size_t group) const {
  return options_.type == Type::kInt16 || std::ranges::count(widened_, group) != 0;
}

bool Quantizer::is_wide(Value layer) const {
  return is_wide(roles_[layer].group.value_or(0)) ||
         is_wide(roles_[layer->inputs[0]].group.value_or(0));
}

bool Quantizer::use_less_int16() {
  if (widened_.empty()) return false;
  widened_.resize(widened_.size() / 2);
  return true;
}

void Quantizer::rank_for_int4() {
  take_sample(weights_.size());
  for (std::size_t index = 0; index < weights_.size(); ++index) {
    if (options_.on_progress) options_.on_progress("choosing int4", index, weights_.size());
    Weights& weights = weights_[index];
    const Layer layer(weights.layers[0]);
    weights.int4 = round(weights, 4);
    interpreter_.replace_filters(layer, weights.int4.filters(), weights.int4.shifts);
    weights.harm_of_int4 = harm_of({});
    interpreter_.replace_filters(layer, layer.filters(), {});
  }
}

bool Quantizer::save_flash(std::uint64_t bytes) {
  // The kernels for int4 weights take only int8.
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < weights_.size() && graph_.allows_format(2); ++index) {
    if (std::ranges::none_of(weights_[index].layers, [&](Value layer) { return is_wide(layer); }))
      order.push_back(index);
  }
  if (order.size() == with_int4_.size()) return false;
  if (weights_[0].int4.codes.empty()) rank_for_int4();

  const auto saving = [&](std::size_t index) {
    return (weights_[index].int8.codes.size() + 1) / 2;
  };
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return weights_[index].harm_of_int4 / static_cast<double>(saving(index));
  });
  const std::uint64_t wanted = saved_bytes_ + bytes;
  std::vector<std::size_t> chosen;
  saved_bytes_ = 0;
  for (auto index = order.begin(); index != order.end() && saved_bytes_ < wanted; ++index)
    saved_bytes_ += saving(chosen.emplace_back(*index));
  // The last may save so much that some of the others are not needed.
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](std::size_t index) { return weights_[index].harm_of_int4; });
  with_int4_.clear();
  for (const std::size_t index : chosen) {
    if (saved_bytes_ >= wanted + saving(index)) {
      saved_bytes_ -= saving(index);
    } else {
      with_int4_.insert(index);
    }
  }
  return true;
}

Values Quantizer::build(Graph& to) {
  Numbers numbers{.keeps_float_ends = options_.keeps_float_ends};
  for (std::size_t group = 0; group < narrow_.size(); ++group)
    numbers.formats.push_back((is_wide(group) ? wide_ : narrow_)[group]);
  for (const auto& [constant, index] : index_of_weights_)
    numbers.weights[constant] =
        with_int4_.contains(index) ? &weights_[index].int4 : &weights_[index].int8;
  const Values twins = build_integer_graph(graph_, roles_, numbers, to);
  to.stored_weights().has_int4 = to.stored_weights().has_int4 || !with_int4_.empty();
  return twins;
}

Closeness Quantizer::measure_closeness() {
  Graph integers(evaluate);
  const Values twins = build(integers);
  // An end may be used only in another form, and must be computed all the same.
  for (const Value end : ends_.nodes()) integers.add_output(end->name, twins[end->id]);
  return measure(options_, roles_, ends_, interpreter_, integers, twins);
}

std::string Quantizer::describe_types() const {
  const auto wide = std::ranges::count_if(
      weights_, [&](const Weights& weights) { return is_wide(weights.layers[0]); });
  const std::string layers = count_of(weights_.size(), "layer");
  if (options_.type == Type::kInt16)
    return fmt::format("It has int16 activations and int8 weights, in {}.", layers);
  std::string text = fmt::format("It is quantised to int8, in {}", layers);
  if (!widened_.empty())
    text += fmt::format("; {} and {} of those layers got int16",
                        count_of(widened_.size(), "tensor"), wide);
  if (!with_int4_.empty())
    text += fmt::format("; {} got int4 weights", count_of(with_int4_.size(), "layer"));
  return text + ".";
}

}  // namespace ingot::quant
