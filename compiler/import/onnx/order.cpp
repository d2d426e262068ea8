// Sorts nodes by a depth-first search, which keeps its own stack because graphs can be very deep.
#include "compiler/import/onnx/order.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace ingot::onnx {

void sort_topologically(std::vector<NodeDefinition>& nodes) {
  std::unordered_map<std::string_view, std::size_t> producers;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::string& name : nodes[i].outputs) {
      require(producers.try_emplace(name, i).second || name.empty(),
              "two of its nodes write the tensor '{}'", name);
    }
  }
  producers.erase("");

  enum class State : std::uint8_t { kWaiting, kOnStack, kPlaced };
  struct Visit {
    std::size_t node;
    std::size_t next_operand = 0;
  };
  std::vector<State> states(nodes.size());
  std::vector<std::size_t> order;
  for (std::size_t root = 0; root < nodes.size(); ++root) {
    if (states[root] == State::kPlaced) continue;
    for (std::vector<Visit> stack{{root}}; !stack.empty();) {
      const NodeDefinition& node = nodes[stack.back().node];
      const std::size_t at = stack.back().next_operand++;
      const bool is_ready = at == node.inputs.size() + node.captures.size();
      states[stack.back().node] = is_ready ? State::kPlaced : State::kOnStack;
      if (is_ready) {
        order.push_back(stack.back().node);
        stack.pop_back();
        continue;
      }
      const auto producer = producers.find(
          at < node.inputs.size() ? node.inputs[at] : node.captures[at - node.inputs.size()]);
      if (producer == producers.end()) continue;
      require(states[producer->second] != State::kOnStack,
              "its nodes form a cycle: the tensor '{}' depends on itself", producer->first);
      if (states[producer->second] == State::kWaiting) stack.push_back({producer->second});
    }
  }
  if (std::ranges::is_sorted(order)) return;
  std::vector<NodeDefinition> sorted;
  sorted.reserve(nodes.size());
  for (const std::size_t i : order) sorted.push_back(std::move(nodes[i]));
  nodes = std::move(sorted);
}

std::vector<const NodeDefinition*> nodes_needed(const std::vector<NodeDefinition>& nodes,
                                                std::set<std::string>& needed) {
  const auto is_needed = [&](const std::string& name) {
    return !name.empty() && needed.contains(name);
  };
  std::vector<const NodeDefinition*> chosen;
  for (const NodeDefinition& node : std::views::reverse(nodes)) {
    if (std::ranges::none_of(node.outputs, is_needed)) continue;
    needed.insert(node.inputs.begin(), node.inputs.end());
    needed.insert(node.captures.begin(), node.captures.end());
    chosen.push_back(&node);
  }
  std::ranges::reverse(chosen);
  return chosen;
}

}  // namespace ingot::onnx
