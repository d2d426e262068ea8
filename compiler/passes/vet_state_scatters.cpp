// Lets a scatter update state in place, as a cache of keys and values needs. A failed run must
// leave the state as it was, so a gather with the same indices runs first and fails in its stead:
//
//   scatter(state, indices, updates)  ->  scatter(state, indices, updates, gather(state, indices))
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {

void vet_state_scatters(Graph& graph) {
  if (graph.states().empty()) return;
  const auto is_state = [&](Value x) {
    return std::ranges::count(graph.states(), x->is<op::View>() ? x->inputs[0] : x,
                              &GraphState::value) != 0;
  };
  graph.rewrite([&](Value node) -> Value {
    const auto* scatter = node->as<op::Scatter>();
    if (scatter == nullptr || node->inputs.size() != 3) return nullptr;
    const Value table = node->inputs[0];
    if (!is_state(table)) return nullptr;
    const Value indices = node->inputs[1];
    Values inputs = node->inputs;
    inputs.push_back(scatter->per_element
                         ? gather_elements(table, indices, static_cast<std::int64_t>(scatter->axis))
                         : gather_nd(table, indices, 0, scatter->wraps));
    return graph.add(node->op, std::move(inputs), node->type);
  });
}

}  // namespace ingot
