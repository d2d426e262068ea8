// Chooses the ladder of capacities for a model with bounded inputs, and finishes its ports.
#include "compiler/import/lengths.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <set>

#include <numeric>
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

struct ModelCost {
  std::int64_t steps = 0;
  double work = 0;
  std::int64_t weight_bytes = 0;
};

ModelCost cost_of(const Values& outputs) {
  ModelCost cost;
  std::set<Value> seen;
  for (Values pending = outputs; !pending.empty();) {
    const Value node = pending.back();
    pending.pop_back();
    if (!seen.insert(node).second) continue;
    pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
    if (node->is_constant()) cost.weight_bytes += static_cast<std::int64_t>(node->type.bytes());
    if (node->inputs.empty() || node->is<op::View>()) continue;
    ++cost.steps;
    std::int64_t depth = 1 + static_cast<std::int64_t>(node->op->table_entries()) / 64;
    if (node->is<op::Matmul>()) depth = node->inputs[0]->shape().back();
    if (node->is<op::Conv>()) depth = node->inputs[1]->count() / node->inputs[1]->shape()[0];
    cost.work += static_cast<double>(node->count()) * static_cast<double>(depth);
  }
  return cost;
}

// Lengths with the same range are often equal, as those of a text and its mask, so they share a
// ladder.
struct Ladder {
  std::int64_t least;
  std::int64_t most;
  Sizes lengths;
};

std::vector<Ladder> ladders_of(const Values& inputs) {
  std::vector<Ladder> ladders;
  for (const Value input : inputs) {
    for (const Size& extent : is_bounded(input) ? extents_of(input) : Sizes()) {
      if (extent.is_constant()) continue;
      auto own = std::ranges::find_if(ladders, [&](const Ladder& ladder) {
        return ladder.least == extent.low() && ladder.most == extent.high();
      });
      if (own == ladders.end()) own = ladders.insert(own, {extent.low(), extent.high()});
      if (std::ranges::count(own->lengths, extent) == 0) own->lengths.push_back(extent);
    }
  }
  return ladders;
}

// Returns the capacities of `ladder`, shortest first. They are the powers of 2^`shift`. A shift of
// 0 gives the powers of 2 with the halves between them, and one of -1 also the quarters. They reach
// down to `share` of the longest.
Shape rungs_of(const Ladder& ladder, int shift, double share) {
  Shape rungs;
  const auto consider = [&](std::int64_t capacity) {
    const auto part = static_cast<double>(capacity) / static_cast<double>(ladder.most);
    if (capacity >= ladder.least && part >= share && part <= 0.9) rungs.push_back(capacity);
  };
  for (std::int64_t power = 1; power < ladder.most; power <<= std::max(shift, 1)) {
    consider(power);
    const std::int64_t gap = shift > 0 ? power : std::max<std::int64_t>(power >> (1 - shift), 4);
    for (std::int64_t more = gap; more < power; more += gap) consider(power + more);
  }
  rungs.push_back(ladder.most);
  return rungs;
}

// Returns a capacity of each ladder for every copy of the model, with the smallest copies first.
std::vector<Shape> choose_capacities(const std::vector<Ladder>& ladders, const ModelCost& cost,
                                     const ControlPolicy& policy) {
  // A copy is not worth having once starting its steps takes longer than their work.
  constexpr double kWorthAStep = 1000;
  // A step takes some 128 bytes of flash, so this lets the copies add 3% to the weights.
  constexpr std::int64_t kWeightBytesForAStep = 4096;
  const double share = kWorthAStep * static_cast<double>(cost.steps) / std::max(cost.work, 1.0);
  const std::int64_t allowed_steps =
      policy.steps_for_lengths + cost.weight_bytes / kWeightBytesForAStep;
  const double most_copies =
      std::min(1 + static_cast<double>(allowed_steps) / static_cast<double>(cost.steps + 1), 32.0);
  for (int shift = -1; shift <= 4; ++shift) {
    double count = 1;
    for (const Ladder& ladder : ladders)
      count *= static_cast<double>(rungs_of(ladder, shift, share).size());
    if (count > most_copies) continue;
    std::vector<Shape> copies{{}};
    for (const Ladder& ladder : ladders) {
      std::vector<Shape> longer;
      for (const Shape& copy : copies) {
        for (const std::int64_t rung : rungs_of(ladder, shift, share))
          longer.emplace_back(copy).push_back(rung);
      }
      copies = std::move(longer);
    }
    std::ranges::stable_sort(copies, {}, [](const Shape& copy) {
      return std::accumulate(copy.begin(), copy.end(), 1.0,
                             [](double a, std::int64_t b) { return a * static_cast<double>(b); });
    });
    return copies;
  }
  return {};
}

// Returns `input` as the copy of the model in `branch` takes it.
Value shortened(Value input, const Repeating& branch, const std::vector<Ladder>& ladders,
                const Shape& capacities) {
  if (input == nullptr) return input;
  Sizes extents = extents_of(input);
  for (Size& extent : extents) {
    for (std::size_t i = 0; i < ladders.size(); ++i) {
      if (std::ranges::count(ladders[i].lengths, extent) == 0) continue;
      extent =
          Size::unknown(branch.enter(extent.value(*input->graph)), ladders[i].least, capacities[i]);
      break;
    }
  }
  return bounded(branch.enter(plain(input)), extents);
}

}  // namespace

Values follow_lengths(const Values& inputs, const Values& outputs, const RunModel& run,
                      const Attempt& attempt) {
  Graph& graph = *outputs.at(0)->graph;
  const std::vector<Ladder> ladders = ladders_of(inputs);
  if (ladders.empty() || !graph.states().empty()) return outputs;
  const std::vector<Shape> copies =
      choose_capacities(ladders, cost_of(outputs), graph.control().policy);
  if (copies.size() < 2) return outputs;

  std::list<Repeating> branches;
  std::vector<Values> results;
  Value is_open = scalar(graph, Type::kBool, 1);
  for (const Shape& capacities : copies) {
    Value fits = is_open;
    for (std::size_t i = 0; i < ladders.size(); ++i) {
      for (const Size& length : capacities[i] < ladders[i].most ? ladders[i].lengths : Sizes())
        fits = elementwise(
            fn::kAnd, {fits, elementwise(fn::kLessEqual,
                                         {length.value(graph), Size(capacities[i]).value(graph)})});
    }
    Repeating& branch = branches.emplace_back(fits);
    // A model may have no meaning for short inputs. A longer copy then reports that in the run.
    const bool is_built = attempt([&] {
      Values own;
      for (const Value input : inputs) own.push_back(shortened(input, branch, ladders, capacities));
      own = run(own);
      require(std::ranges::equal(own, outputs, {}, &Node::rank, &Node::rank), "the ranks differ");
      results.push_back(std::move(own));
    });
    branch.leave();
    if (!is_built && &capacities == &copies.back()) return outputs;
    if (is_built) {
      is_open = elementwise(fn::kXor, {is_open, fits});
    } else {
      branches.pop_back();
    }
  }
  // Only the checks of the inputs' lengths remain. Each copy has its own for the rest.
  graph.control().checks.resize(static_cast<std::size_t>(std::ranges::count_if(
      graph.inputs(), [](const GraphPort& port) { return port.range.has_value(); })));
  std::vector<Repeating*> pointers;
  for (Repeating& branch : branches) pointers.push_back(&branch);
  return merge_branches(pointers, results);
}

void finish_outputs(Graph& graph) {
  Sizes lengths;
  std::vector<GraphPort> ports;
  for (GraphPort& port : graph.outputs()) {
    if (!is_bounded(port.value)) continue;
    graph.set_name(port.name);
    for (const Size& extent : extents_of(port.value)) {
      const auto known = std::ranges::find(lengths, extent);
      const auto number = static_cast<std::size_t>(known - lengths.begin()) + 1;
      require(number <= UINT8_MAX, "its outputs have more than {} lengths", UINT8_MAX);
      if (!extent.is_constant() && known == lengths.end()) {
        lengths.push_back(extent);
        ports.push_back({.name = fmt::format("{}:{}", port.name, port.lengths.size()),
                         .value = extent.value(graph),
                         .range = {{extent.low(), extent.high()}}});
      }
      port.lengths.push_back(extent.is_constant() ? 0 : static_cast<std::uint8_t>(number));
    }
    port.value = packed(port.value);
  }
  std::ranges::move(ports, std::back_inserter(graph.outputs()));
  for (const GraphState& state : graph.states())
    require(!is_bounded(state.next), "the length of the state '{}' varies, which is not supported",
            state.name);
}

Values import_with_lengths(const Values& inputs, bool knows_lengths,
                           const std::function<Values()>& import) {
  std::optional<Size> batch;
  for (const Value input : knows_lengths ? Values() : inputs) {
    if (!is_bounded(input)) continue;
    const Sizes extents = extents_of(input);
    require(extents.size() > 1 && constants_in({extents.begin() + 1, extents.end()}),
            "it is not supported along an axis whose length varies");
    batch = extents[0];
  }
  Values outputs = import();
  for (Value& output : outputs) {
    if (output == nullptr) continue;
    require(!batch || (output->rank() != 0 && extents_of(output)[0] == *batch),
            "it is not supported on a batch whose size varies");
    output = settled(output);
  }
  return outputs;
}

}  // namespace ingot
