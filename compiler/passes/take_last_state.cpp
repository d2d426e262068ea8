// Finds a recurrent layer of which only the last output is used, as in `outputs[:, -1]`:
//
//   last rows of final(history)  ->  final(state)
#include <algorithm>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"
#include "compiler/program/repeats.h"

namespace ingot {
namespace {

Value behind_views(Value x) { return x->is<op::View>() ? x->inputs[0] : x; }

// Returns whether `node` is the last elements of its first input, in their order.
bool takes_tail(Value node) {
  const Shape& whole = node->inputs[0]->shape();
  if (const auto* lookup = node->as<op::Gather>()) {
    const std::optional<double> index =
        node->inputs[1]->count() == 1 ? uniform_value(node->inputs[1]) : std::nullopt;
    return !lookup->per_element && count_between(whole, 0, lookup->axis) == 1 &&
           (index == whole[lookup->axis] - 1 || (index == -1 && lookup->wraps));
  }
  const auto* cut = node->as<op::Slice>();
  if (cut == nullptr) return false;
  const auto axis = static_cast<std::size_t>(
      std::ranges::find_if(whole, [](std::int64_t extent) { return extent != 1; }) - whole.begin());
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const std::int64_t extent = node->shape()[i];
    if (extent != (i == axis ? 1 : whole[i]) || cut->starts[i] != whole[i] - extent ||
        (extent > 1 && cut->steps[i] != 1))
      return false;
  }
  return true;
}

// Returns whether the repeat runs all its turns, and `scatter` writes row i of `history` in turn i.
bool fills_in_order(Value end, Value history, Value scatter) {
  const Value turn = end->inputs[0];
  const auto* how = scatter->as<op::Scatter>();
  if (how == nullptr || *how != op::Scatter() || scatter->inputs[0] != history) return false;
  Value place = scatter->inputs[1];
  while (place->is<op::View>() || place->is(fn::kCast) || place->is<op::Unknown>())
    place = place->inputs[0];
  return place == turn && uniform_value(turn->inputs[0]) == history->shape()[0] &&
         turn->as<op::Turn>()->most == history->shape()[0] && uniform_value(turn->inputs[1]) == 1 &&
         uniform_value(end->inputs[1]) == 1;
}

Value last_state(Value node) {
  const Value all = behind_views(node->inputs[0]);
  if (!all->is<op::Final>() || !takes_tail(node)) return nullptr;
  const Value end = all->inputs[0], history = all->inputs[1];
  const std::vector<std::pair<Value, Value>> pairs = pairs_of(end);
  const Value scatter = std::ranges::find(pairs, history, &std::pair<Value, Value>::first)->second;
  if (!fills_in_order(end, history, scatter)) return nullptr;
  Value last = behind_views(scatter->inputs[2]);
  if (const auto* joined = last->as<op::Concat>(); joined != nullptr && joined->axis == 0)
    last = behind_views(last->inputs.back());
  for (const auto& [carried, next] : pairs) {
    if (behind_views(next) == last && next->count() == node->count() &&
        next->element() == node->element())
      return node->graph->add(
          op::View{}, {node->graph->add(op::Final{}, {end, carried}, carried->type)}, node->type);
  }
  return nullptr;
}

}  // namespace

void take_last_state(Graph& graph) {
  if (graph.control().repeats_made != 0) graph.rewrite(last_state);
}

}  // namespace ingot
