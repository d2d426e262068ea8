// Adds the nodes that begin and end a repeat, and that carry values through it.
#include "compiler/ops/repeating.h"

#include <set>

#include "compiler/ops/ops.h"
#include "compiler/program/lowering.h"

namespace ingot {
namespace {

// Returns whether `x` depends on more than constants. Weights that are dequantised in a run do not,
// and must stay recognisable to the layers that read them.
bool varies(Value x) {
  std::set<Value> seen;
  for (Values pending{x}; !pending.empty();) {
    const Value node = pending.back();
    pending.pop_back();
    if (node->is<op::Input>() || node->is<op::Turn>()) return true;
    std::ranges::copy_if(node->inputs, std::back_inserter(pending),
                         [&](Value input) { return seen.insert(input).second; });
  }
  return false;
}

Value as_flag(Value x) {
  require(x->element() == Type::kBool && x->count() == 1,
          "its condition must be one bool, and is {} {}", to_string(x->element()),
          to_string(x->shape()));
  return reshape(x, {});
}

}  // namespace

Repeating::Repeating(const Size& count, Value flag, std::int64_t most)
    : graph_(*flag->graph),
      outer_turn_(graph_.control().turn),
      outer_checks_(graph_.control().checks.size()) {
  Values inputs{count.value(graph_), as_flag(flag)};
  if (outer_turn_ != nullptr) inputs.push_back(outer_turn_);
  turn_ = graph_.add(op::Turn{graph_.control().repeats_made++, most}, std::move(inputs),
                     {Type::kInt32});
  turn_size_ = Size::unknown(turn_, 0, most - 1);
  graph_.control().turn = turn_;
}

Value Repeating::enter(Value x) const {
  if (x == nullptr || !varies(plain(x))) return x;
  return bounded(graph_.add(op::Enter{}, {plain(x), turn_}, x->type), extents_of(x));
}

Value Repeating::add_carried(op::Carried::Start start, Value from, TensorType type) {
  Values inputs{turn_};
  if (from != nullptr) inputs.push_back(from);
  const Value carried =
      graph_.add(op::Carried{pairs_.size(), start}, std::move(inputs), std::move(type));
  if (carried->count() != 0) pairs_.insert(pairs_.end(), {carried, carried});
  return carried;
}

Value Repeating::carry(Value initial) {
  if (!uniform_value(initial))
    return add_carried(op::Carried::Start::kCopy, initial, initial->type);
  return add_carried(op::Carried::Start::kFill, slice(reshape(initial, {-1}), 0, 0, 1),
                     initial->type);
}

void Repeating::set_next(Value carried, Value next) {
  require(next->has_type(carried->element(), carried->shape()),
          "a value is {} {} before a turn and {} {} after it, and must keep its type and shape",
          to_string(carried->element()), to_string(carried->shape()), to_string(next->element()),
          to_string(next->shape()));
  if (carried->count() != 0) pairs_.at(carried->as<op::Carried>()->id + 1) = next;
}

Value Repeating::collect(Value row, const Size& place) {
  Shape shape = row->shape();
  shape.insert(shape.begin(), turn_->as<op::Turn>()->most);
  const Value zero =
      graph_.add_constant({row->element(), {}, Bytes(element_bytes(row->element()))});
  const Value all = add_carried(op::Carried::Start::kFill, zero, row->type.moved_to(shape));
  set_next(all, scatter_nd(all, reshape(place.value(graph_, Type::kInt64), {1}), row));
  return all;
}

void Repeating::leave() {
  if (std::exchange(has_left_, true)) return;
  ControlFlow& control = graph_.control();
  checks_.assign(control.checks.begin() + static_cast<std::ptrdiff_t>(outer_checks_),
                 control.checks.end());
  control.checks.resize(outer_checks_);
  control.turn = outer_turn_;
}

void Repeating::close(Value flag) {
  leave();
  Values inputs{turn_, flag != nullptr ? as_flag(flag) : scalar(graph_, Type::kBool, 1)};
  inputs.insert(inputs.end(), pairs_.begin(), pairs_.end());
  inputs.insert(inputs.end(), checks_.begin(), checks_.end());
  end_ = graph_.add(op::EndOfTurn{pairs_.size() / 2}, std::move(inputs), {Type::kInt32});
}

Value Repeating::after(Value carried) const {
  return graph_.add(op::Final{}, {end_, carried}, carried->type);
}

Values merge_branches(std::span<Repeating* const> branches, const std::vector<Values>& results) {
  Graph& graph = branches[0]->graph_;
  // Each branch hands on its results at their common capacity, and the extents that differ.
  std::vector<Values> handed(branches.size());
  const auto hand_on = [&](const auto& value_of) {
    for (std::size_t b = 0; b < branches.size(); ++b) handed[b].push_back(value_of(b));
    return handed[0].size() - 1;
  };
  struct Merged {
    std::size_t slot;
    Sizes extents;
    // For each axis whose extent differs: the axis, its slot, and the range of its extent.
    std::vector<std::tuple<std::size_t, std::size_t, std::int64_t, std::int64_t>> varying;
  };
  std::vector<Merged> merged;
  for (std::size_t i = 0; i < results[0].size(); ++i) {
    const Value first = results[0][i];
    Merged& own = merged.emplace_back(Merged{.extents = extents_of(first)});
    Shape capacity = first->shape();
    for (const Values& other : results) {
      require(other.size() == results[0].size() && other[i]->element() == first->element() &&
                  other[i]->rank() == first->rank(),
              "its branches give results of different types or ranks");
      std::ranges::transform(capacity, other[i]->shape(), capacity.begin(), std::ranges::max);
    }
    for (std::size_t axis = 0; axis < capacity.size(); ++axis) {
      const auto extent_in = [&](const Values& values) { return extents_of(values[i])[axis]; };
      const auto is_first = [&](const Values& values) {
        return extent_in(values) == own.extents[axis];
      };
      if (own.extents[axis].is_constant() && std::ranges::all_of(results, is_first)) continue;
      std::int64_t least = INT64_MAX;
      std::int64_t most = 0;
      for (const Values& values : results) {
        least = std::min(least, extent_in(values).low());
        most = std::max(most, extent_in(values).high());
      }
      own.varying.emplace_back(
          axis, hand_on([&](std::size_t b) { return extent_in(results[b]).value(graph); }), least,
          most);
    }
    own.slot = hand_on([&](std::size_t b) {
      const Value x = plain(results[b][i]);
      Shape more(capacity.size());
      std::ranges::transform(capacity, x->shape(), more.begin(), std::minus());
      return pad(x, Shape(more.size()), more,
                 graph.add_constant({x->element(), {}, Bytes(element_bytes(x->element()))}));
    });
  }

  Values finals(handed[0].size());
  for (std::size_t b = 0; b < branches.size(); ++b) {
    using enum op::Carried::Start;
    for (std::size_t slot = 0; slot < finals.size(); ++slot) {
      finals[slot] = branches[b]->add_carried(b == 0 ? kBlank : kContinue, finals[slot],
                                              handed[0][slot]->type);
      branches[b]->set_next(finals[slot], handed[b][slot]);
    }
    branches[b]->close();
    for (Value& value : finals) value = branches[b]->after(value);
  }
  Values values;
  for (Merged& own : merged) {
    for (const auto& [axis, slot, least, most] : own.varying)
      own.extents[axis] = Size::unknown(finals[slot], least, most);
    values.push_back(bounded(finals[own.slot], own.extents));
  }
  return values;
}

Values branch_on(Value condition, const BuildBranch& if_true, const BuildBranch& if_false) {
  Repeating first(condition);
  std::vector<Values> results{if_true(first)};
  first.leave();
  Repeating second(elementwise(fn::kNot, {condition}));
  results.push_back(if_false(second));
  second.leave();
  return merge_branches(std::array{&first, &second}, results);
}

void op::Enter::lower(Lowering& to, const Node& node) {
  to.set_access(&node, to.access(node.inputs[0]));
}

// A transpose may sink into a branch. In a loop it would run in every turn.
Value op::Enter::before_transpose(const Transposed& input) {
  const Value turn = input.node->inputs[1];
  return turn->as<op::Turn>()->most == 1 ? input.rebuild(Enter{}, {input.source, turn}) : nullptr;
}

}  // namespace ingot
