#include "compiler/graph/graph.h"

#include <algorithm>

#include "compiler/error.h"
#include "compiler/graph/simplify.h"
#include "compiler/lower/evaluate.h"

namespace ingot {
namespace {

constexpr std::size_t kSmallConstantBytes = 64;

// A large broadcast of a constant stays a node: its users can often do without it, and otherwise a
// step is smaller than its result.
bool is_worth_folding(const Node& node) {
  constexpr std::int64_t kLargeBroadcast = 1 << 16;
  const bool is_provisional =
      node.as<op::Dequantize>() != nullptr ||
      (node.as<op::Conv>() != nullptr && node.as<op::Conv>()->is_transposed);
  if (is_provisional || !std::ranges::all_of(node.inputs, &Node::is_constant)) return false;
  return node.as<op::Slice>() == nullptr ||
         node.count() <= std::max(kLargeBroadcast, node.inputs[0]->count());
}

}  // namespace

Tensor Node::tensor() const {
  require(is_constant(),
          "'{}' must be known at compile time, but is computed from the model's inputs", name);
  return {type.element, type.shape, *data};
}

Value Graph::add_input(std::string name, TensorType type, std::string alias) {
  set_name(name);
  const Value value = append(op::Input{}, {}, std::move(type));
  inputs_.push_back({std::move(name), std::move(alias), value});
  return value;
}

void Graph::add_output(std::string name, Value value, std::string alias,
                       std::vector<std::string> labels) {
  outputs_.push_back({std::move(name), std::move(alias), value, std::move(labels)});
}

Value Graph::add_constant(Tensor tensor, std::optional<Quantization> quantization) {
  TensorType type{tensor.type, std::move(tensor.shape), std::move(quantization)};
  require(tensor.bytes.size() == type.bytes(),
          "a {} tensor of shape {} has {} bytes of data, not {}", to_string(type.element),
          to_string(type.shape), tensor.bytes.size(), type.bytes());
  return intern_constant(std::make_shared<const Bytes>(std::move(tensor.bytes)), std::move(type));
}

Value Graph::add(Op op, Values inputs, TensorType type) {
  if (type.count() == 0) return intern_constant(std::make_shared<const Bytes>(), std::move(type));
  Node node{this, nodes_.size(), name_, std::move(op), std::move(inputs), std::move(type)};
  if (const Value simpler = simplify(node)) return simpler;
  for (auto [same, end] = by_inputs_.equal_range(node.inputs); same != end; ++same) {
    if (same->second->op == node.op && same->second->type == node.type) return same->second;
  }
  if (is_worth_folding(node)) {
    auto data = node.as<op::View>() != nullptr ? node.inputs[0]->data
                                               : std::make_shared<const Bytes>(evaluate(node));
    return intern_constant(std::move(data), std::move(node.type));
  }
  const Value value = append(std::move(node.op), std::move(node.inputs), std::move(node.type));
  by_inputs_.emplace(value->inputs, value);
  return value;
}

Value Graph::intern_constant(std::shared_ptr<const Bytes> data, TensorType type) {
  if (data->size() > kSmallConstantBytes)
    return append(op::Constant{}, {}, std::move(type), std::move(data));
  for (auto [same, end] = by_bytes_.equal_range(*data); same != end; ++same) {
    if (same->second->type == type) return same->second;
  }
  const Value value = append(op::Constant{}, {}, std::move(type), std::move(data));
  by_bytes_.emplace(*value->data, value);
  return value;
}

Value Graph::append(Op op, Values inputs, TensorType type, std::shared_ptr<const Bytes> data) {
  require(type.bytes() <= kMaxRegionBytes,
          "a {} tensor of shape {} is too large: a plan holds at most 2 GiB",
          to_string(type.element), to_string(type.shape));
  return &nodes_.emplace_back(Node{this, nodes_.size(), name_, std::move(op), std::move(inputs),
                                   std::move(type), std::move(data)});
}

Values Graph::live_nodes() const {
  std::vector<bool> is_live(nodes_.size());
  for (const GraphPort& port : inputs_) is_live[port.value->id] = true;
  for (const GraphPort& port : outputs_) is_live[port.value->id] = true;
  Values live;
  for (std::size_t id = nodes_.size(); id-- > 0;) {
    if (!is_live[id]) continue;
    live.push_back(&nodes_[id]);
    for (const Value input : nodes_[id].inputs) is_live[input->id] = true;
  }
  std::ranges::reverse(live);
  return live;
}

void Graph::rewrite(const std::function<Value(Value)>& rule) {
  const Values live = live_nodes();
  const std::deque<Node> old = std::exchange(nodes_, {});
  by_inputs_.clear();
  by_bytes_.clear();
  uses_.clear();

  std::vector<std::size_t> old_uses(old.size());
  for (const GraphPort& port : outputs_) ++old_uses[port.value->id];
  for (const Value node : live) {
    for (const Value input : node->inputs) ++old_uses[input->id];
  }

  Values rebuilt(old.size());
  for (const Value node : live) {
    set_name(node->name);
    Value value = nullptr;
    if (node->is_constant()) {
      value = intern_constant(node->data, node->type);
    } else if (node->as<op::Input>() != nullptr) {
      value = append(node->op, {}, node->type);
    } else {
      Values inputs;
      for (const Value input : node->inputs) inputs.push_back(rebuilt[input->id]);
      value = add(node->op, std::move(inputs), node->type);
      if (const Value replacement = value->inputs.empty() ? nullptr : rule(value))
        value = replacement;
    }
    rebuilt[node->id] = value;
    uses_[value] += old_uses[node->id];
  }
  for (GraphPort& port : inputs_) port.value = rebuilt[port.value->id];
  for (GraphPort& port : outputs_) port.value = rebuilt[port.value->id];
}

bool Graph::has_one_use(Value value) const {
  const auto found = uses_.find(value);
  return found == uses_.end() || found->second <= 1;
}

}  // namespace ingot
