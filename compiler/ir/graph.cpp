// Adds nodes to a graph, with constant folding and reuse of equal nodes, and rebuilds the graph for
// a pass.
#include "compiler/ir/graph.h"

#include <ingot/kernel.h>

#include <algorithm>

#include "base/expect.h"
#include "compiler/ir/settle_order.h"
#include "host/error.h"

namespace ingot {
namespace {

constexpr std::size_t kSmallConstantBytes = 1024;

std::size_t hash_of(const Node& node) {
  std::size_t hash = std::hash<std::string_view>()(node.op->name) + node.op->hash();
  const auto mix = [&](auto number) { hash = hash * 1'000'003 + static_cast<std::size_t>(number); };
  for (const Value input : node.inputs) mix(input->id);
  std::ranges::for_each(node.shape(), mix);
  return hash;
}

}  // namespace

Tensor Node::tensor() const {
  require(is_constant(),
          "'{}' must be known at compile time, but is computed from the model's inputs", name);
  return {type.element, type.shape, *data};
}

void Graph::set_name(std::string_view name) {
  std::size_t size = std::min(name.size(), limits::kNameBytes);
  while (size != 0 && size < name.size() && (name[size] & 0xC0) == 0x80)
    --size;  // Do not cut in the middle of a UTF-8 character.
  name_ = name.substr(0, size);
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

Value Graph::add_state(std::string name, TensorType type, Bytes initial, bool is_shared) {
  require(initial.empty() || initial.size() == type.bytes(),
          "the state '{}' has {} bytes, and its first value {}", name, type.bytes(),
          initial.size());
  if (std::ranges::count(initial, std::byte{0}) == std::ssize(initial)) initial.clear();
  const Value value = append(op::Input{}, {}, std::move(type));
  states_.push_back({name, value, value, std::move(initial), is_shared ? file_key_ + name : ""});
  return value;
}

void Graph::set_next(Value state, Value next) {
  const auto found = std::ranges::find(states_, state, &GraphState::value);
  expect(found != states_.end());
  require(next->element() == state->element() && next->shape() == state->shape(),
          "the state '{}' is {} {}, and cannot take {} {}", found->name,
          to_string(state->element()), to_string(state->shape()), to_string(next->element()),
          to_string(next->shape()));
  found->next = next;
}

void Graph::feed_back(std::size_t output, std::size_t input) {
  const GraphPort port = inputs_.at(input);
  Bytes initial;
  if (port.value->type.quantization) {
    const std::vector<double> zeros(static_cast<std::size_t>(port.value->count()),
                                    scale_of(port.value->type).zero_point);
    initial = Tensor::from_numbers(port.value->element(), port.value->shape(), zeros).bytes;
  }
  states_.push_back({port.name, port.value, port.value, std::move(initial), port.name});
  set_next(port.value, outputs_.at(output).value);
  inputs_.erase(inputs_.begin() + static_cast<std::ptrdiff_t>(input));
  outputs_.erase(outputs_.begin() + static_cast<std::ptrdiff_t>(output));
}

Value Graph::add_constant(Tensor tensor, std::optional<Quantization> quantization) {
  TensorType type{tensor.type, std::move(tensor.shape), std::move(quantization)};
  require(tensor.bytes.size() == type.bytes(),
          "a {} tensor of shape {} has {} bytes of data, not {}", to_string(type.element),
          to_string(type.shape), tensor.bytes.size(), type.bytes());
  allowance_.spend_bytes(type.bytes());
  return intern_constant(std::make_shared<const Bytes>(std::move(tensor.bytes)), std::move(type));
}

Value Graph::add(Op op, Values inputs, TensorType type) {
  operands_ += 1 + inputs.size() + op->table_entries();
  require(operands_ <= allowance_.operands, "that takes more than {} nodes and operands",
          allowance_.operands);
  if (type.count() == 0) return intern_constant(std::make_shared<const Bytes>(), std::move(type));
  Node node{this, nodes_.size(), name_, std::move(op), std::move(inputs), std::move(type)};
  for (std::size_t i = 0; control_.has_lengths && i < node.inputs.size(); ++i) {
    if (const Value rebuilt = node.inputs[i]->op->rebuild_reader(node)) return rebuilt;
  }
  if (const Value simpler = node.op->simplify(node)) return simpler;
  if (std::ranges::all_of(node.inputs, &Node::is_constant) && node.op->is_worth_folding(node))
    return fold(std::move(node));
  const std::size_t hash = hash_of(node);
  for (auto [same, end] = computed_.equal_range(hash); same != end; ++same) {
    const Value known = same->second;
    if (known->inputs == node.inputs && known->op == node.op && known->type == node.type)
      return known;
  }
  const Value value = append(std::move(node.op), std::move(node.inputs), std::move(node.type));
  computed_.emplace(hash, value);
  return value;
}

Value Graph::fold(Node node) {
  const std::size_t hash = hash_of(node);
  for (auto [same, end] = folded_.equal_range(hash); same != end; ++same) {
    const Folded& known = same->second;
    if (known.inputs == node.inputs && known.op == node.op && known.result->type == node.type)
      return known.result;
  }
  const Value value = intern_constant(evaluator_(node), node.type);
  folded_.emplace(hash, Folded{std::move(node.op), std::move(node.inputs), value});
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
  require(nodes_.size() < allowance_.nodes, "that makes more than {} nodes", allowance_.nodes);
  require(type.shape.size() <= limits::kRank, "a tensor has {} axes, and the most is {}",
          type.shape.size(), limits::kRank);
  require(type.bytes() <= kMaxRegionBytes,
          "a {} tensor of shape {} is too large: a plan holds at most 2 GiB",
          to_string(type.element), to_string(type.shape));
  notes_.emplace_back();
  return &nodes_.emplace_back(Node{this, nodes_.size(), name_, std::move(op), std::move(inputs),
                                   std::move(type), std::move(data)});
}

Values Graph::live_nodes() const {
  std::map<Value, Value> next_of;
  for (const GraphState& state : states_) next_of[state.value] = state.next;
  Values pending = control_.checks;
  for (std::size_t i = 0; shares_state() && i < states_.size(); ++i)
    pending.push_back(states_[i].value);
  for (const GraphPort& port : inputs_) pending.push_back(port.value);
  for (const GraphPort& port : outputs_) pending.push_back(port.value);
  std::vector<bool> is_live(nodes_.size());
  while (!pending.empty()) {
    const Value node = pending.back();
    pending.pop_back();
    if (is_live[node->id]) continue;
    is_live[node->id] = true;
    pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
    if (const auto next = next_of.find(node); next != next_of.end())
      pending.push_back(next->second);
  }
  Values live;
  for (const Node& node : nodes_) {
    if (is_live[node.id]) live.push_back(&node);
  }
  return live;
}

void Graph::rewrite(const std::function<Value(Value)>& rule) {
  Values ends = control_.checks;
  for (const GraphPort& port : outputs_) ends.push_back(port.value);
  for (const GraphState& state : states_) ends.insert(ends.end(), {state.next, state.value});
  for (const GraphPort& port : inputs_) ends.push_back(port.value);
  rebuild(in_settled_order(live_nodes(), ends), rule, nullptr, nullptr);
}

void Graph::substitute(Value old, Value replacement) {
  control_.checks.push_back(replacement);
  Values live = live_nodes();
  control_.checks.pop_back();
  // What the replacement depends on may have been added after the readers of `old`.
  std::vector<bool> leads(nodes_.size());
  leads[replacement->id] = true;
  for (auto node = live.rbegin(); node != live.rend(); ++node) {
    for (const Value input : (*node)->inputs)
      leads[input->id] = leads[input->id] || leads[(*node)->id];
  }
  std::ranges::stable_partition(live, [&](Value node) { return leads[node->id]; });
  rebuild(live, [](Value /*node*/) { return nullptr; }, old, replacement);
}

void Graph::rebuild(const Values& live, const std::function<Value(Value)>& rule, Value old_value,
                    Value replacement) {
  std::vector<bool> is_live(nodes_.size());
  for (const Value node : live) is_live[node->id] = true;
  std::erase_if(states_, [&](const GraphState& state) { return !is_live[state.value->id]; });
  std::deque<Node> old = std::exchange(nodes_, {});
  computed_ = decltype(computed_)(&table_memory_);
  table_memory_.release();
  computed_.reserve(live.size());
  by_bytes_.clear();
  folded_.clear();
  operands_ = 0;
  std::vector<Notes> old_notes = std::exchange(notes_, {});

  std::vector<std::size_t> old_uses(old.size());
  for (const GraphPort& port : outputs_) ++old_uses[port.value->id];
  for (const GraphState& state : states_) ++old_uses[state.next->id];
  for (const Value node : live) {
    for (const Value input : node->inputs) ++old_uses[input->id];
  }

  Values rebuilt(old.size());
  for (const Value each : live) {
    // The new node takes over the old one's memory. Only the old one's id is read after this.
    Node* const node = &old[each->id];
    set_name(node->name);
    Value value = nullptr;
    if (each == old_value) {
      value = rebuilt[replacement->id];
    } else if (node->is_constant()) {
      value = intern_constant(std::move(node->data), std::move(node->type));
    } else if (node->is<op::Input>()) {
      value = append(node->op, {}, std::move(node->type));
      for (GraphState& state : states_) state.value = state.value == each ? value : state.value;
    } else {
      for (Value& input : node->inputs) input = rebuilt[input->id];
      value = add(std::move(node->op), std::move(node->inputs), std::move(node->type));
      if (const Value better = value->inputs.empty() ? nullptr : rule(value)) value = better;
    }
    if (auto& source = old_notes[node->id].source) mark_source(value, std::move(source));
    rebuilt[node->id] = value;
    notes_[value->id].uses += old_uses[node->id];
  }
  for (GraphPort& port : inputs_) port.value = rebuilt[port.value->id];
  for (GraphPort& port : outputs_) port.value = rebuilt[port.value->id];
  for (Value& check : control_.checks) check = rebuilt[check->id];
  for (GraphState& state : states_) state.next = rebuilt[state.next->id];
}

bool Graph::has_one_use(Value value) const { return notes_[value->id].uses <= 1; }

void Graph::take_settings(const Graph& other) {
  allowance_ = other.allowance_;
  stored_weights_ = other.stored_weights_;
  control_ = other.control_;
  control_.checks.clear();
  remarks_ = other.remarks_;
  newest_format_ = other.newest_format_;
}

void Graph::clear() {
  inputs_.clear();
  outputs_.clear();
  states_.clear();
  control_.checks.clear();
  rewrite([](Value /*node*/) { return nullptr; });
}

}  // namespace ingot
