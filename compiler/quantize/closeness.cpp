// Finds a model's ends, and sums the errors there and in each layer.
#include "compiler/quantize/closeness.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "compiler/ops/ops.h"

namespace ingot::quant {
namespace {

double squared_distance(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::isfinite(a[i])) sum += (double{a[i]} - b[i]) * (double{a[i]} - b[i]);
  }
  return sum;
}

struct LayerError {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double errors = 0;

  void add(std::span<const float> expected, std::span<const float> got) {
    errors += squared_distance(expected, got);
    for (const double x : expected) count += 1, sum += x, squares += x * x;
  }
  double share() const {
    const double deviations = squares - sum * sum / count;
    return deviations > 0 && std::isfinite(deviations) ? errors / deviations : 0;
  }
};

// A layer's own error is what it adds to that of its inputs.
std::vector<std::pair<std::string, double>> find_worst(const Roles& roles,
                                                       const std::map<Value, LayerError>& errors) {
  std::map<Value, double> carried;
  std::map<std::string, double> own;
  for (const Value node : roles.nodes) {
    double inherited = 0;
    for (const Value input : node->inputs) inherited = std::max(inherited, carried[input]);
    const auto found = errors.find(node);
    carried[node] = found != errors.end() ? found->second.share() : inherited;
    Value named = node;
    while (roles[named].role == Role::kClamp || named->is<op::View>()) named = named->inputs[0];
    if (carried[node] > inherited)
      own[named->name] = std::max(own[named->name], std::sqrt(carried[node] - inherited));
  }
  std::vector<std::pair<std::string, double>> worst(own.begin(), own.end());
  std::ranges::stable_sort(worst, std::greater(), &std::pair<std::string, double>::second);
  worst.resize(std::min<std::size_t>(worst.size(), 3));
  return worst;
}

}  // namespace

Ends::Ends(const Graph& graph, Outliers outliers) : outliers_(std::move(outliers)) {
  const Values all = graph.live_nodes();
  std::vector<bool> follows_layer(graph.size()), follows_choice(graph.size()),
      is_reached(graph.size());
  for (const Value node : all) {
    follows_layer[node->id] =
        is_layer(node) ||
        (node->is<op::Input>() && std::ranges::count(graph.inputs(), node, &GraphPort::value) == 0);
    // What a repeat carries is judged when it has ended.
    const bool chooses =
        !is_float(node->element()) && !node->is<op::Elementwise>() && !node->is<op::EndOfTurn>();
    for (const Value input : node->inputs) {
      follows_layer[node->id] = follows_layer[node->id] || follows_layer[input->id];
      follows_choice[node->id] =
          follows_choice[node->id] || (follows_choice[input->id] && !node->is<op::Final>()) ||
          (chooses && follows_layer[input->id] && is_float(input->element()));
    }
    if (is_layer(node)) follows_choice[node->id] = false;
  }
  for (const GraphPort& port : graph.outputs()) is_reached[port.value->id] = true;
  for (const Value node : all | std::views::reverse) {
    const bool is_output = std::ranges::count(graph.outputs(), node, &GraphPort::value) != 0;
    if (!is_reached[node->id] || node->is_constant() || (!follows_layer[node->id] && !is_output))
      continue;
    if (node->element() == Type::kFloat32 && !follows_choice[node->id]) {
      nodes_.insert(nodes_.begin(), node);
    } else {
      for (const Value input : node->inputs) is_reached[input->id] = true;
    }
  }
  means_.resize(nodes_.size());
  deviations_.resize(nodes_.size());
}

Ends::Reals Ends::read(Interpreter& interpreter, const Values& twins) const {
  Reals reals;
  for (const Value node : nodes_)
    reals.push_back(interpreter.reals(twins.empty() ? node : twins[node->id]));
  return reals;
}

void Ends::learn(const Reals& reals) {
  runs_ += 1;
  for (std::size_t end = 0; end < reals.size(); ++end) {
    means_[end].resize(reals[end].size());
    for (std::size_t i = 0; const double x : reals[end]) {
      double& mean = means_[end][i++];
      if (!std::isfinite(x)) continue;
      const double step = x - mean;
      mean += step / runs_;
      deviations_[end] += step * (x - mean);
    }
  }
}

bool Ends::vary() const {
  return std::ranges::any_of(deviations_, [](double sum) { return sum > 0; });
}

void Ends::add_errors(const Reals& expected, const Reals& got, std::vector<double>& sums) const {
  sums.resize(nodes_.size());
  for (std::size_t end = 0; end < nodes_.size(); ++end) {
    const double distance = squared_distance(expected[end], got[end]);
    if (deviations_[end] > 0)
      sums[end] += std::isfinite(distance) ? distance * runs_ / deviations_[end] : 1e6;
  }
}

Closeness measure(const QuantizeOptions& options, const Roles& roles, const Ends& ends,
                  Interpreter& floats, const Graph& integers, const Values& twins) {
  Interpreter quantized(integers);
  // A tensor that is only seen through a lens is clipped on purpose.
  std::map<Value, LayerError> errors;
  const Values live = integers.live_nodes();
  for (const Value node : roles.nodes) {
    if (roles.rounds(node) && roles.groups[roles[node].group.value_or(0)].lens == nullptr &&
        std::ranges::binary_search(live, twins[node->id]->id, {}, &Node::id))
      errors[node];
  }
  Closeness closeness;
  const Value first = ends.nodes().front();
  if (first->count() > 1 && std::ranges::count(first->shape(), first->count()) != 0)
    closeness.agreeing = 0;
  std::vector<double> sums;
  for_each_run(options, Part::kHeldOut, "measuring", [&](const Run& run) {
    floats.run(run);
    quantized.run(run);
    if (!ends.judges(run)) return;
    const Ends::Reals expected = ends.read(floats), got = ends.read(quantized, twins);
    ends.add_errors(expected, got, sums);
    ++closeness.runs;
    const auto best = [](const std::vector<float>& scores) {
      return std::ranges::max_element(scores) - scores.begin();
    };
    if (closeness.agreeing && best(expected[0]) == best(got[0])) ++*closeness.agreeing;
    for (auto& [node, error] : errors)
      error.add(floats.floats(node), quantized.reals(twins[node->id]));
  });
  require(closeness.runs != 0, "every example that was held out is an outlier; give more examples");
  closeness.error = std::sqrt(std::ranges::max(sums) / static_cast<double>(closeness.runs));
  closeness.worst_layers = find_worst(roles, errors);
  return closeness;
}

}  // namespace ingot::quant
