// Chooses between unrolling a recurrent layer and repeating it, and builds either.
#include "compiler/ops/recurrence.h"

#include <algorithm>

#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// Runs the time steps of `projected`, the first of which is `first_time`.
Value unroll_steps(const Recurrence& layer, Value projected, const Size& first_time,
                   Values& states) {
  const std::int64_t length = projected->shape()[0];
  check_unrolling(length);
  Values outputs(static_cast<std::size_t>(length));
  for (std::int64_t i = 0; i < length; ++i) {
    const std::int64_t at = layer.is_reversed ? length - 1 - i : i;
    const Value time = (first_time + at).value(*projected->graph, Type::kInt64);
    outputs[static_cast<std::size_t>(at)] =
        layer.step(squeeze(slice(projected, 0, at, 1), {0}), time, states);
  }
  return stack(outputs, 0);
}

// Unrolls the whole layer, and computes the input products of as many time steps at a time as the
// policy allows.
Value unroll_in_groups(const Recurrence& layer, const Values& sequences, Values& states) {
  const Value whole = layer.project(sequences);
  const std::int64_t length = whole->shape()[0];
  const std::size_t most_bytes = whole->graph->control().policy.bytes_ahead;
  if (whole->type.bytes() <= most_bytes) return unroll_steps(layer, whole, 0, states);
  check_unrolling(length);
  const auto group = std::max<std::int64_t>(static_cast<std::int64_t>(most_bytes) * length /
                                                static_cast<std::int64_t>(whole->type.bytes()),
                                            1);
  Values outputs;
  for (std::int64_t done = 0; done < length; done += group) {
    const std::int64_t count = std::min(group, length - done);
    const std::int64_t first = layer.is_reversed ? length - done - count : done;
    Values parts;
    for (const Value x : sequences) parts.push_back(slice(x, 0, first, count));
    outputs.push_back(unroll_steps(layer, layer.project(parts), first, states));
  }
  if (layer.is_reversed) std::ranges::reverse(outputs);
  return concat(outputs, 0);
}

// Returns the number of time steps in one turn. A few of them share the cost of starting the turn's
// steps, and of loading the input weights.
std::int64_t steps_in_a_turn(const Size& length, Value projected) {
  const std::size_t each =
      projected->type.bytes() / static_cast<std::size_t>(projected->shape()[0]);
  for (std::int64_t steps = 4; steps > 1 && length.is_constant(); --steps) {
    if (length.low() % steps == 0 &&
        static_cast<std::size_t>(steps) * each <= projected->graph->control().policy.bytes_ahead)
      return steps;
  }
  return 1;
}

Value repeat_steps(const Recurrence& layer, const Values& sequences, const Size& length,
                   Values& states) {
  Graph& graph = *sequences[0]->graph;
  const Value whole = layer.project(sequences);
  const bool projects_ahead = whole->type.bytes() <= graph.control().policy.bytes_ahead;
  const std::int64_t group = steps_in_a_turn(length, whole);
  const Size turns = length / group;
  require(turns.high() <= limits::kRepeatTurns, "it has more than {} time steps",
          limits::kRepeatTurns);

  Repeating loop(turns, scalar(graph, Type::kBool, 1), turns.high());
  const Size place = layer.is_reversed ? turns - 1 - loop.turn() : loop.turn();
  const auto part_of = [&](Value x) {
    Shape shape = x->shape();
    shape[0] = group;
    shape.insert(shape.begin(), -1);
    return gather(reshape(x, shape), place.value(graph), 0, 0, false);
  };
  Values parts(sequences.size());
  std::ranges::transform(sequences, parts.begin(), part_of);
  for (Value& state : states) state = loop.carry(state);
  Values next = states;
  const Value outputs = unroll_steps(layer, projects_ahead ? part_of(whole) : layer.project(parts),
                                     place * group, next);
  for (std::size_t i = 0; i < states.size(); ++i) loop.set_next(states[i], next[i]);
  const Value history = loop.collect(outputs, place);
  loop.close();

  for (Value& state : states) state = loop.after(state);
  Shape shape = outputs->shape();
  shape[0] = -1;
  return reshape(loop.after(history), shape);
}

}  // namespace

Value recur_over(const Recurrence& layer, Values& states) {
  const Sizes extents = extents_of(layer.sequences[0]);
  require(extents[2].is_constant(), "the number of its features varies");
  const ControlPolicy& policy = layer.sequences[0]->graph->control().policy;
  // The rows of a batch are independent, so those of the padding need no care.
  Values sequences = layer.sequences;
  for (Values* values : {&sequences, &states})
    std::ranges::transform(*values, values->begin(), plain);
  const bool is_short = !policy.is_allowed || extents[0].high() <= policy.unrolled_time_steps;
  const Value all = is_short && extents[0].is_constant()
                        ? unroll_in_groups(layer, sequences, states)
                        : repeat_steps(layer, sequences, extents[0], states);
  for (Value& state : states) state = bounded(state, {extents[1], state->shape()[1]});
  return bounded(all, {extents[0], extents[1], all->shape()[2]});
}

void check_unrolling(std::int64_t turns) {
  require(turns <= limits::kLoopTurns, "it cannot be unrolled: it runs more than {} times",
          limits::kLoopTurns);
}

}  // namespace ingot
