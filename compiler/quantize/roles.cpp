// Gives each node its role, keeps the ends of a model in float where integers gain nothing, and
// joins tensors into groups.
#include "compiler/quantize/roles.h"

#include <algorithm>
#include <ranges>

#include "compiler/ops/ops.h"
#include "compiler/passes/producer.h"
#include "compiler/program/evaluate.h"
#include "compiler/program/repeats.h"
#include "compiler/quantize/disjoint_sets.h"
#include "compiler/quantize/layer.h"

namespace ingot::quant {
namespace {

bool is_real(Value node) { return node->element() == Type::kFloat32; }

bool has_arithmetic(Value node) {
  const auto* reduction = node->as<op::Reduce>();
  return is_layer(node) || node->is<op::Matmul>() || node->is<op::Pool>() ||
         node->is<op::Softmax>() || node->is<op::Resize>() ||
         (reduction != nullptr && reduction->function != fn::kProd) || node->is(fn::kAdd) ||
         node->is(fn::kSub) || node->is(fn::kMul) || node->is(fn::kPrelu);
}

// An embedding table is worth storing as integers, whatever comes before it.
bool reads_table(Value node) {
  return node->is<op::Gather>() && is_real(node) && node->inputs[0]->is_constant();
}

Value replay(Graph& graph, Value node, std::map<Value, Value>& known) {
  if (const auto found = known.find(node); found != known.end()) return found->second;
  if (node->is_constant()) return reshape(graph.add_constant(node->tensor()), {});
  Values inputs;
  Shape shape;
  for (const Value input : node->inputs)
    shape = broadcast_shapes(shape, inputs.emplace_back(replay(graph, input, known))->shape());
  return known[node] = graph.add(node->op, inputs, {node->element(), shape});
}

}  // namespace

Values picked_by(Value node) {
  const Values& inputs = node->inputs;
  const auto* scatter = node->as<op::Scatter>();
  if (scatter != nullptr && scatter->combine == op::Scatter().combine)
    return {inputs[0], inputs[2]};
  if (node->is(fn::kSelect) || node->is<op::Choose>() || node->is<op::Carried>() ||
      node->is<op::Final>())
    return {inputs.begin() + 1, inputs.end()};
  if (node->is(fn::kMax) || node->is(fn::kMin) || node->is<op::Repeat>()) return inputs;
  return {inputs.begin(),
          inputs.begin() + static_cast<std::ptrdiff_t>(node->op->picked_inputs(*node))};
}

std::vector<float> sample_curve(Value node, Value source, const std::vector<float>& points) {
  Graph graph(evaluate);
  std::map<Value, Value> known{
      {source, graph.add_constant(Tensor::of({std::ssize(points)}, points))}};
  return replay(graph, node, known)->tensor().to_vector<float>();
}

Roles::Roles(const Graph& graph, bool starts_in_float)
    : nodes(graph.live_nodes()), graph_(graph), castings_(graph.size()), readers_(graph.size()) {
  for (const Value node : nodes) {
    for (const Value input : node->inputs) readers_[input->id].push_back(node);
  }
  for (const GraphPort& port : graph.outputs()) readers_[port.value->id].push_back(nullptr);
  for (const GraphState& state : graph.states()) readers_[state.next->id].push_back(nullptr);
  find_forms();
  keep_floats_apart(starts_in_float);
  form_groups();
  find_lenses();
}

bool Roles::rounds(Value node) const {
  const Casting& own = (*this)[node];
  return own.group && own.role != Role::kPick && !own.is_before_clamp;
}

void Roles::find_forms() {
  // For an elementwise node, the one tensor that it depends on, and how many nodes lie between.
  Values sources(graph_.size());
  std::vector<int> depths(graph_.size());
  constexpr int kDeepestCurve = 64;
  for (const Value node : nodes) {
    Casting& own = castings_[node->id];
    Value source = nullptr;
    bool is_curve =
        node->is<op::Elementwise>() && (is_real(node) || node->element() == Type::kBool);
    for (const Value input : node->inputs) {
      if (input->is_constant() && input->count() == 1) continue;
      const Value root = sources[input->id] != nullptr && depths[input->id] < kDeepestCurve
                             ? sources[input->id]
                             : input;
      is_curve = is_curve && is_real(root) && !root->is_constant() &&
                 (source == nullptr || source == root);
      source = root;
      depths[node->id] = std::max(depths[node->id], root == input ? 1 : depths[input->id] + 1);
    }
    if (const std::optional<Activation> bounds = bounds_of(node);
        bounds && source == node->inputs[0])
      fuse_clamp(node, *bounds);
    if (own.role == Role::kClamp) continue;
    if (is_curve) own.source = sources[node->id] = source;
    if (!is_real(node)) continue;
    own.role = is_curve                                              ? Role::kCurve
               : !picked_by(node).empty() || node->is<op::Carried>() ? Role::kPick
               : has_arithmetic(node)                                ? Role::kArithmetic
                                                                     : Role::kUnchanged;
  }
}

void Roles::fuse_clamp(Value node, Activation bounds) {
  Values line{node->inputs[0]};
  while (line.back()->is<op::View>() || castings_[line.back()->id].role == Role::kClamp)
    line.push_back(line.back()->inputs[0]);
  Casting& producer = castings_[line.back()->id];
  if (producer.role != Role::kArithmetic ||
      std::ranges::any_of(line, [&](Value x) { return readers_[x->id].size() != 1; }))
    return;
  producer.bounds = {std::clamp(producer.bounds.min, bounds.min, bounds.max),
                     std::clamp(producer.bounds.max, bounds.min, bounds.max)};
  for (const Value x : line) castings_[x->id].is_before_clamp = true;
  castings_[node->id].role = Role::kClamp;
}

// Returns the float tensors that the node's integer form reads.
Values Roles::operands_of(Value node) const {
  const Casting& own = (*this)[node];
  Values operands = own.role == Role::kUnchanged ? Values()
                    : own.role == Role::kPick    ? picked_by(node)
                    : own.source != nullptr      ? Values{own.source}
                                                 : node->inputs;
  std::erase_if(operands, [](Value x) { return x->is_constant(); });
  return operands;
}

// Two kinds of node stay float: those that only follow a float step, such as the scaling after a
// cast, and those with no layer among all that they are connected to, such as a window before a
// transform.
void Roles::keep_floats_apart(bool starts_in_float) {
  DisjointSets regions(graph_);
  std::vector<bool> gets_integers(graph_.size()), has_layer(graph_.size());
  for (const Value node : nodes) {
    const bool stays_float =
        starts_in_float && std::ranges::count(graph_.inputs(), node, &GraphPort::value) != 0;
    gets_integers[node->id] = (node->is<op::Input>() && !stays_float) || node->is<op::Carried>() ||
                              is_layer(node) || reads_table(node);
    for (const Value operand : operands_of(node)) {
      regions.join(node, operand);
      gets_integers[node->id] = gets_integers[node->id] || gets_integers[operand->id];
    }
    if (!node->is<op::EndOfTurn>()) continue;
    for (const auto& [carried, next] : pairs_of(node)) {
      if (!next->is_constant()) regions.join(carried, next);
    }
  }
  for (const Value node : nodes)
    has_layer[regions.of(node)] = has_layer[regions.of(node)] || is_layer(node);
  for (const Value node : nodes) {
    const bool is_integer = has_layer[regions.of(node)] &&
                            (gets_integers[node->id] || (*this)[node].role == Role::kPick);
    if (!is_integer) castings_[node->id] = {};
  }
  for (const Value node : nodes | std::views::reverse) {
    Casting& own = castings_[node->id];
    const auto is_same_curve = [&](Value reader) {
      return reader != nullptr && (*this)[reader].source == own.source &&
             (*this)[reader].role != Role::kUnchanged;
    };
    // A comparison inside a curve has no role yet. It reads the curve's source too.
    const bool is_inside =
        own.source != nullptr || (node->element() == Type::kBool && node->is<op::Elementwise>());
    if (!is_real(node) && is_inside && readers_[node->id].front() != nullptr)
      own.source = (*this)[readers_[node->id].front()].source;
    if (own.source != nullptr && std::ranges::all_of(readers_[node->id], is_same_curve))
      own.role = Role::kInCurve;
  }
}

void Roles::form_groups() {
  DisjointSets sets(graph_);
  Values integers;
  const auto tie = [&](Value a, Value b) {
    if (is_real(a) && !a->is_constant() && !b->is_constant()) sets.join(a, b);
  };
  std::map<Value, Value> first_users;
  for (const Value node : nodes) {
    const Role role = (*this)[node].role;
    const auto* reduction = node->as<op::Reduce>();
    const bool keeps_scale = role == Role::kPick || role == Role::kClamp ||
                             (reduction != nullptr &&
                              (reduction->function == fn::kMax || reduction->function == fn::kMin));
    for (const Value operand : operands_of(node)) {
      if (keeps_scale) tie(node, operand);
      if (role == Role::kArithmetic || role == Role::kCurve) integers.push_back(operand);
    }
    if (role == Role::kArithmetic || role == Role::kCurve ||
        (role == Role::kPick && reads_table(node)))
      integers.push_back(node);
    // The time steps of a recurrent layer then share their biases and factors, as they do their
    // weights.
    if (is_layer(node)) {
      const Value first = first_users.emplace(node->inputs[1], node).first->second;
      if (first->name == node->name) tie(node, first), tie(node->inputs[0], first->inputs[0]);
    }
    if (!node->is<op::EndOfTurn>()) continue;
    for (const auto& [carried, next] : pairs_of(node)) tie(carried, next);
  }
  for (const GraphState& state : graph_.states()) tie(state.value, state.next);

  std::map<std::size_t, std::size_t> indices;
  for (const Value node : integers) indices.emplace(sets.of(node), indices.size());
  groups.resize(indices.size());
  for (const Value node : nodes) {
    Casting& own = castings_[node->id];
    if (const auto found = indices.find(sets.of(node)); found != indices.end()) {
      own.group = found->second;
      groups[found->second].members.push_back(node);
      // A repeat hands on the very type that it was given.
      if (node->is<op::Carried>() || node->is<op::Final>()) own.role = Role::kPick;
    } else if (own.role == Role::kPick) {
      own.role = Role::kUnchanged;
    }
  }
}

void Roles::find_lenses() {
  for (std::size_t index = 0; index < groups.size(); ++index) {
    Group& group = groups[index];
    Values outside;
    for (const Value member : group.members) {
      group.has_output =
          group.has_output || std::ranges::count(graph_.outputs(), member, &GraphPort::value) != 0;
      std::ranges::copy_if(readers_[member->id], std::back_inserter(outside), [&](Value reader) {
        return reader == nullptr || ((*this)[reader].role != Role::kInCurve &&
                                     ((*this)[reader].group != index || rounds(reader)) &&
                                     (*this)[reader].role != Role::kClamp);
      });
    }
    std::erase_if(outside, [&](Value reader) {
      return reader != nullptr && (*this)[reader].role == Role::kCurve;
    });
    Values curves;
    std::ranges::copy_if(nodes, std::back_inserter(curves), [&](Value node) {
      return (*this)[node].role == Role::kCurve && (*this)[(*this)[node].source].group == index;
    });
    const auto is_softmax = [](Value reader) {
      return reader != nullptr && reader->is<op::Softmax>();
    };
    if (curves.size() == 1 && outside.empty()) group.lens = curves[0];
    if (curves.empty() && !outside.empty() && std::ranges::all_of(outside, is_softmax))
      group.lens = outside[0];
  }
}

}  // namespace ingot::quant
