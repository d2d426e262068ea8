// Finds the body of each repeat, and gives the values that it carries their buffers.
//
// A carried value has one buffer for all turns. The step that computes its next value writes
// straight to that buffer if no later step of the turn reads the old value. Otherwise a copy at the
// end of the turn does.
#include "compiler/program/repeats.h"

#include <ingot/kernels.h>

#include <set>

#include "compiler/ir/constants.h"
#include "compiler/ir/refusals.h"
#include "compiler/ir/repeats.h"
#include "kernels/control/control_generated.h"
#include "runtime/repeats.h"

namespace ingot {
namespace {

using Pair = std::pair<Value, Value>;  // A carried value and its next.

// Returns whether each node, by its id, is needed. The end of a turn does not need its pairs, so a
// carried value is needed only if its final value is, or if something that is needed reads it.
std::vector<bool> find_needed(const Graph& graph, const Values& nodes) {
  std::map<Value, Value> next_of;
  for (const GraphState& state : graph.states()) next_of[state.value] = state.next;
  Values pending = graph.control().checks;
  for (const GraphPort& port : graph.outputs()) pending.push_back(port.value);
  for (const Value node : nodes) {
    if (node->is<op::Input>()) pending.push_back(node);
    if (node->is<op::EndOfTurn>())
      std::ranges::copy(pairs_of(node), std::inserter(next_of, next_of.end()));
  }
  std::vector<bool> is_needed(graph.size());
  while (!pending.empty()) {
    const Value node = pending.back();
    pending.pop_back();
    if (is_needed[node->id]) continue;
    is_needed[node->id] = true;
    const auto* end = node->as<op::EndOfTurn>();
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      constexpr std::size_t kFirst = op::EndOfTurn::kFirstPair;
      if (end == nullptr || i < kFirst || i >= kFirst + 2 * end->pairs)
        pending.push_back(node->inputs[i]);
    }
    if (const auto next = next_of.find(node); next != next_of.end())
      pending.push_back(next->second);
  }
  return is_needed;
}

bool reads_buffer(const Step& step, std::size_t buffer) {
  bool reads = false;
  step.for_each_input([&](const Access& input) { reads = reads || input.buffer == buffer; });
  return reads;
}

class NodeLowerer {
 public:
  NodeLowerer(Lowering& to, const Graph& graph, const Values& nodes)
      : to_(to), program_(to.program()), is_needed_(find_needed(graph, nodes)) {
    const Values scopes = find_scopes(graph, nodes);
    for (const Value node : nodes) {
      if (node->is<op::Turn>()) outer_[node] = scope_around(node, scopes);
      if (is_needed_[node->id]) bodies_[scopes[node->id]].push_back(node);
    }
  }

  void lower_all() {
    lower_body(nullptr);
    refusals_.throw_if_any();
  }

 private:
  void lower_body(Value turn) {
    for (const Value node : bodies_[turn]) {
      refusals_.attempt("node", node->name, [&] {
        if (node->is<op::EndOfTurn>()) {
          lower_repeat(node);
        } else if (node->is<op::Final>()) {
          to_.set_access(node, to_.access(node->inputs[1]));
        } else if (!node->is<op::Turn>() && !node->is<op::Carried>()) {
          to_.lower(*node);
        }
      });
    }
  }

  void copy(Value node, const Access& from, const Access& into) {
    program_.steps.push_back(copy_step(node->name, program_, from, into));
  }

  Access start(Value carried) {
    using enum op::Carried::Start;
    const op::Carried::Start how = carried->as<op::Carried>()->start;
    if (how == kContinue) to_.set_access(carried, to_.access(carried->inputs[1]));
    const Access own = to_.access(carried);
    program_.buffers[own.buffer].is_carried = true;
    if (how == kCopy || how == kFill) copy(carried, to_.access(carried->inputs[1]), own);
    return own;
  }

  Step& add_end(Value turn, const Kernel& kernel, Step::Role role, Operands inputs) {
    const std::uint32_t most = narrow(turn->as<op::Turn>()->most);
    Step& step = to_.add_step(*turn, kernel, serialize_params(fb::RepeatT{.most_turns = most}),
                              std::move(inputs), Precision::kMoves);
    step.role = role;
    step.most_turns = most;
    return step;
  }

  void lower_repeat(Value end) {
    const Value turn = end->inputs[0];
    const bool is_loop = turn->as<op::Turn>()->most > 1;
    std::size_t depth = 0;
    for (Value outer = turn; outer != nullptr; outer = outer_.at(outer))
      depth += outer->as<op::Turn>()->most > 1 ? 1U : 0U;
    require(depth <= kMostNestedLoops, "its loops nest more than {} deep", kMostNestedLoops);
    std::vector<Pair> pairs = pairs_of(end);
    std::erase_if(pairs, [&](const Pair& pair) { return !is_needed_[pair.first->id]; });

    // If no turn runs, the carried values must last from here.
    std::vector<Access> started;
    for (const auto& [carried, next] : pairs) {
      const Access own = start(carried);
      if (carried->inputs.size() > 1) started.push_back(own);
    }
    const Access count = to_.access(turn->inputs[0]);
    add_end(turn, kernels::control_begin, Step::Role::kBegin, {count, to_.access(turn->inputs[1])})
        .kept = started;
    const Access counter = to_.access(turn);
    program_.buffers[counter.buffer].is_carried = true;
    first_steps_.push_back(program_.steps.size());
    const std::size_t first_buffer = program_.buffers.size();
    lower_body(turn);
    const Access flag = hand_on(end, pairs, first_buffer);

    std::vector<Access> kept;
    kept.reserve(pairs.size());
    for (const Pair& pair : pairs) kept.push_back(to_.access(pair.first));
    for (const Step& step : is_loop ? body() : std::span<Step>()) {
      step.for_each_input([&](const Access& input) {
        if (input.buffer < first_buffer && !program_.buffers[input.buffer].constant &&
            std::ranges::count(kept, input) == 0)
          kept.push_back(input);
      });
    }
    first_steps_.pop_back();
    if (is_loop && !program_.buffers[flag.buffer].constant && flag.buffer < first_buffer)
      kept.push_back(flag);
    Step& last = add_end(turn, kernels::control_end, Step::Role::kEnd, {count, flag, counter});
    last.kept = std::move(kept);
    last.can_fail = uniform_value(turn->inputs[0]).value_or(INT32_MAX) > last.most_turns;
  }

  std::span<Step> body() { return std::span(program_.steps).subspan(first_steps_.back()); }

  // Gives each carried buffer its next value, and returns where the flag of `end` then is.
  Access hand_on(Value end, const std::vector<Pair>& pairs, std::size_t first_buffer) {
    std::vector<Access> own;
    std::vector<Access> next;
    for (const auto& [carried, value] : pairs) {
      own.push_back(to_.access(carried));
      next.push_back(to_.access(value));
    }
    next.push_back(to_.access(end->inputs[1]));
    // A value that is the old one of another carried buffer is first moved out of harm's way.
    for (std::size_t i = 0; i < next.size(); ++i) {
      if ((i < own.size() && next[i] == own[i]) ||
          std::ranges::count(own, next[i].buffer, &Access::buffer) == 0)
        continue;
      const Access spare =
          program_.add_buffer({program_.buffers[next[i].buffer].type, next[i].bytes});
      copy(end, std::exchange(next[i], spare), spare);
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      const std::size_t from = next[i].buffer;
      if (from < first_buffer || !program_.is_whole(next[i]) || !redirect(from, own[i].buffer))
        continue;
      for (Access& access : next)
        access.buffer = access.buffer == from ? own[i].buffer : access.buffer;
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (next[i] != own[i]) copy(end, next[i], own[i]);
    }
    return next.back();
  }

  // Tries to have the body compute the buffer `from` straight in the buffer `carried`.
  bool redirect(std::size_t from, std::size_t carried) {
    const std::span<Step> steps = body();
    const auto writer =
        std::ranges::find(steps, from, [](const Step& step) { return step.output.buffer; });
    if (writer == steps.end() || program_.buffers[from].is_carried ||
        !can_write_over(*writer, carried) ||
        std::any_of(writer + 1, steps.end(),
                    [&](const Step& step) { return reads_buffer(step, carried); }))
      return false;
    const auto rename = [&](Access& access) {
      if (access.buffer == from) access.buffer = carried;
    };
    for (Step& step : steps) {
      rename(step.output);
      std::ranges::for_each(step.kept, rename);
      for (std::optional<Access>& input : step.inputs) {
        if (input) rename(*input);
      }
    }
    return true;
  }

  Lowering& to_;
  Program& program_;
  std::vector<bool> is_needed_;
  // For the turn of each repeat, its nodes and the turn of the repeat around it. Null stands for
  // the top level.
  std::map<Value, Values> bodies_;
  std::map<Value, Value> outer_;
  // The first step of the body of each repeat that is being lowered.
  std::vector<std::size_t> first_steps_;
  Refusals refusals_;
};

}  // namespace

std::vector<Pair> pairs_of(Value end) {
  std::vector<Pair> pairs;
  const auto first = end->inputs.begin() + op::EndOfTurn::kFirstPair;
  for (auto input = first; pairs.size() < end->as<op::EndOfTurn>()->pairs; input += 2)
    pairs.emplace_back(input[0], input[1]);
  return pairs;
}

// Of the scopes of a node's inputs, the innermost is the one that began last.
Value scope_around(Value node, const Values& scopes) {
  Value scope = nullptr;
  for (const Value input : node->inputs) {
    const Value other = scopes[input->id];
    if (other != nullptr && (scope == nullptr || other->id > scope->id)) scope = other;
  }
  return scope;
}

Values find_scopes(const Graph& graph, const Values& nodes) {
  Values scopes(graph.size());
  for (const Value node : nodes) {
    scopes[node->id] = node->is<op::Turn>()        ? node
                       : node->is<op::EndOfTurn>() ? scope_around(node->inputs[0], scopes)
                       : node->is<op::Final>()     ? scopes[node->inputs[0]->id]
                                                   : scope_around(node, scopes);
  }
  return scopes;
}

void lower_nodes(Lowering& to, const Graph& graph, const Values& nodes) {
  NodeLowerer(to, graph, nodes).lower_all();
}

void link_repeats(Program& program) {
  std::vector<Step*> open;
  for (Step& step : program.steps) {
    if (step.role == Step::Role::kBegin) open.push_back(&step);
    if (step.role != Step::Role::kEnd) continue;
    step.params = open.back()->params = serialize_params(
        fb::RepeatT{.steps = narrow(&step - open.back() - 1), .most_turns = step.most_turns});
    open.pop_back();
  }
}

bool can_write_over(const Step& step, std::size_t old) {
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (input && input->buffer == old &&
        (!step.footprint.inputs.at(i).may_be_output || input->offset != step.output.offset))
      return false;
  }
  return true;
}

}  // namespace ingot
