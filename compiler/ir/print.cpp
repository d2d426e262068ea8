// Formats each node's operation, inputs, attributes and type as a line of text.
#include "compiler/ir/print.h"

#include <fmt/ranges.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ingot {
namespace {

std::string describe_type(const TensorType& type) {
  std::string text = fmt::format("{} {}", to_string(type.element), to_string(type.shape));
  const std::optional<Quantization>& q = type.quantization;
  if (!q) return text;
  return q->is_per_tensor()
             ? fmt::format("{} scale={} zero_point={}", text, q->scales[0], q->zero_points[0])
             : fmt::format("{} scales along axis {}", text, q->axis);
}

}  // namespace

std::string to_string(const Graph& graph) {
  std::map<Value, std::string> labels;
  std::string text;
  for (const Value node : graph.live_nodes()) {
    labels.emplace(node, fmt::format("%{}", labels.size()));
    text += fmt::format("{} = {}", labels.at(node), node->op->name);
    std::vector<std::string_view> inputs;
    for (const Value input : node->inputs) inputs.emplace_back(labels.at(input));
    if (!inputs.empty()) text += fmt::format("({})", fmt::join(inputs, ", "));
    if (node->is_constant() && node->count() <= 4)
      text += fmt::format(" [{:g}]", fmt::join(node->tensor().numbers(), ", "));
    for (const Attribute& attribute : node->op->attributes()) {
      if (!attribute.text.empty()) text += " " + attribute.text;
    }
    text += " -> " + describe_type(node->type);
    text += node->is_constant() ? "\n" : fmt::format("  {:?}\n", node->name);
  }
  for (const GraphPort& port : graph.outputs())
    text += fmt::format("output {:?} = {}\n", port.name, labels.at(port.value));
  for (const GraphState& state : graph.states()) {
    if (labels.contains(state.value))
      text += fmt::format("state {:?}: {} becomes {}\n", state.name, labels.at(state.value),
                          labels.at(state.next));
  }
  return text;
}

}  // namespace ingot
