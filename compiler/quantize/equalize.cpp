// A tensor has one scale, so a channel with a small range gets few of its steps. Since
// relu(x / s) = relu(x) / s, one layer can divide a channel by s if the next multiplies it again.
//
// The first layer loses nothing, because each of its filters has a scale of its own. The next has
// its weights for that channel grow. So s is the geometric mean of what suits the activations and
// what suits those weights. It does not depend on how the channels were scaled before.
#include "compiler/quantize/equalize.h"

#include <algorithm>
#include <cmath>

#include "compiler/ops/ops.h"
#include "compiler/passes/producer.h"
#include "compiler/quantize/disjoint_sets.h"
#include "compiler/quantize/interpreter.h"

namespace ingot::quant {
namespace {

std::int64_t channels_of(Value x) { return x->rank() == 0 ? 1 : x->shape().back(); }

// Returns whether scaling a channel of the node's first input scales that of its result alike.
bool keeps_factors(Value node) {
  if (const auto* reduction = node->as<op::Reduce>())
    return reduction->function != fn::kProd && reduction->end < node->rank();
  if (const auto* padding = node->as<op::Pad>())
    return uniform_value(node->inputs[1]) == 0.0 && padding->before.back() == 0;
  return node->is<op::View>() || node->is<op::Pool>() || node->is<op::Resize>() ||
         node->is(fn::kPrelu) || bounds_of(node) == Activation{.min = 0};
}

// Returns the inputs of `node` that pass a factor on each channel through to its result.
Values inputs_that_scale(Value node) {
  if (node->element() != Type::kFloat32 || node->inputs.empty()) return {};
  Values passed{node->inputs[0]};
  if (node->is(fn::kAdd) || node->is(fn::kSub)) {
    passed = node->inputs;
  } else if (node->is(fn::kMul)) {
    passed = {std::ranges::max(node->inputs, {}, &Node::count)};
    if (node->inputs[0] == node->inputs[1]) return {};
  } else if (!keeps_factors(node)) {
    return {};
  }
  const auto fits = [&](Value x) {
    return !x->is_constant() && channels_of(x) == channels_of(node);
  };
  return std::ranges::all_of(passed, fits) ? passed : Values();
}

// Tensors whose channels can only be scaled together.
struct Family {
  Values writers;
  Values readers;
  // For each channel, the largest magnitude that a layer reads, and the range before any clamp.
  std::vector<float> largest;
  std::vector<float> low;
  std::vector<float> high;
};

std::map<std::size_t, Family> find_families(const Graph& graph, DisjointSets& sets) {
  const Values nodes = graph.live_nodes();
  std::map<Value, int> uses_of_weights;
  for (const Value node : nodes) {
    if (is_layer(node)) ++uses_of_weights[node->inputs[1]];
  }
  const auto can_change = [&](Value node) {
    return is_layer(node) && uses_of_weights[node->inputs[1]] == 1;
  };
  Values fixed = graph.control().checks;
  for (const GraphPort& port : graph.outputs()) fixed.push_back(port.value);
  for (const GraphState& state : graph.states()) fixed.push_back(state.next);
  for (const Value node : nodes) {
    if (can_change(node)) continue;
    const Values passed = inputs_that_scale(node);
    if (passed.empty()) fixed.push_back(node);
    for (const Value input : node->inputs)
      std::ranges::count(passed, input) != 0 ? sets.join(node, input) : fixed.push_back(input);
  }
  std::map<std::size_t, Family> families;
  for (const Value node : nodes) {
    if (!can_change(node)) continue;
    families[sets.of(node)].writers.push_back(node);
    families[sets.of(node->inputs[0])].readers.push_back(node);
  }
  for (const Value node : fixed) families.erase(sets.of(node));
  std::erase_if(families, [](const auto& entry) {
    return entry.second.writers.empty() || entry.second.readers.empty();
  });
  return families;
}

void record(Family& family, Value node, std::span<const float> numbers) {
  const auto channels = static_cast<std::size_t>(channels_of(node));
  family.largest.resize(channels);
  family.low.resize(channels);
  family.high.resize(channels);
  const bool is_written = std::ranges::count(family.writers, node) != 0;
  const bool is_read =
      std::ranges::any_of(family.readers, [&](Value reader) { return reader->inputs[0] == node; });
  for (std::size_t at = 0; at < numbers.size(); at += channels) {
    const float* const x = &numbers[at];
    for (std::size_t c = 0; is_read && c < channels; ++c)
      family.largest[c] = std::max(family.largest[c], std::abs(x[c]));
    for (std::size_t c = 0; is_written && c < channels; ++c) {
      family.low[c] = std::min(family.low[c], x[c]);
      family.high[c] = std::max(family.high[c], x[c]);
    }
  }
}

// Adds how much each input channel matters to the filters of `layer`, if it had the given range.
void add_importance(const Layer& layer, const std::vector<double>& ranges,
                    std::vector<double>& squares) {
  const std::vector<float> filters = layer.filters();
  std::vector<double> terms(layer.inputs);
  for (std::size_t n = 0; n < layer.channels(); ++n) {
    const std::size_t first = n / layer.outputs * layer.inputs;
    std::ranges::fill(terms, 0);
    double total = 0;
    for (std::size_t k = 0; k < layer.depth(); ++k) {
      const double term = filters[n * layer.depth() + k] * ranges[first + k % layer.inputs];
      terms[k % layer.inputs] += term * term;
      total += term * term;
    }
    for (std::size_t c = 0; total > 0 && c < layer.inputs; ++c)
      squares[first + c] +=
          terms[c] / total * static_cast<double>(layer.inputs) / static_cast<double>(layer.outputs);
  }
}

// Returns the number by which to divide each channel.
std::vector<double> find_divisors(const Family& family) {
  std::vector<double> ranges, squares(family.largest.size());
  // A channel that the examples hardly wake may be much larger on other inputs.
  for (std::size_t c = 0; c < squares.size(); ++c)
    ranges.push_back(std::max(family.largest[c], (family.high[c] - family.low[c]) / 4));
  for (const Value reader : family.readers) add_importance(Layer(reader), ranges, squares);
  const double most = std::ranges::max(squares);
  std::vector<double> divisors;
  for (std::size_t c = 0; c < squares.size(); ++c) {
    const double divisor = ranges[c] / std::sqrt(std::sqrt(std::max(squares[c] / most, 0x1p-8)));
    divisors.push_back(divisor > 1e-12 && divisor < 1e12 ? divisor : 1);
  }
  return divisors;
}

struct Factors {
  std::vector<double> on_inputs;
  std::vector<double> under_outputs;
};

Value rescaled(const Layer& layer, const Factors& factors) {
  std::vector<float> filters = layer.filters(), bias = layer.bias();
  for (std::size_t n = 0; n < layer.channels(); ++n) {
    const double divisor = factors.under_outputs.empty() ? 1 : factors.under_outputs[n];
    bias[n] = static_cast<float>(bias[n] / divisor);
    for (std::size_t k = 0; k < layer.depth(); ++k) {
      const double factor =
          factors.on_inputs.empty()
              ? 1
              : factors.on_inputs[n / layer.outputs * layer.inputs + k % layer.inputs];
      filters[n * layer.depth() + k] =
          static_cast<float>(filters[n * layer.depth() + k] * factor / divisor);
    }
  }
  Graph& graph = *layer.node->graph;
  return graph.add(layer.node->op,
                   {layer.node->inputs[0], graph.add_constant(layer.as_weights(filters)),
                    graph.add_constant(Tensor::of({std::ssize(bias)}, bias))},
                   layer.node->type);
}

}  // namespace

void equalize(Graph& graph, const QuantizeOptions& options) {
  DisjointSets sets(graph);
  std::map<std::size_t, Family> families = find_families(graph, sets);
  if (families.empty()) return;
  {
    Interpreter interpreter(graph);
    constexpr std::size_t kMostRuns = 256;
    for_each_run(
        options, Part::kCalibration, "equalising",
        [&](const Run& run) {
          interpreter.run(run, [&](Value node) {
            const auto found = families.find(sets.of(node));
            if (run.counts && found != families.end())
              record(found->second, node, interpreter.floats(node));
          });
        },
        graph.states().empty() ? kMostRuns : SIZE_MAX);
  }
  // A rewrite makes new nodes, but keeps the bytes of constants where they are.
  std::map<const Bytes*, Factors> factors;
  for (const auto& [id, family] : families) {
    if (family.largest.empty()) continue;
    const std::vector<double> divisors = find_divisors(family);
    for (const Value layer : family.writers)
      factors[layer->inputs[1]->data.get()].under_outputs = divisors;
    for (const Value layer : family.readers)
      factors[layer->inputs[1]->data.get()].on_inputs = divisors;
  }
  graph.rewrite([&](Value node) {
    const auto found = is_layer(node) ? factors.find(node->inputs[1]->data.get()) : factors.end();
    return found != factors.end() ? rescaled(Layer(node), found->second) : nullptr;
  });
  graph.rewrite([](Value /*node*/) { return nullptr; });
}

}  // namespace ingot::quant
