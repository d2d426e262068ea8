// The checks on each live node (input order, input count, type and scales) and on each state.
#include "compiler/ir/check.h"

#include <algorithm>
#include <optional>
#include <string_view>

namespace ingot {
namespace {

bool has_valid_scales(const TensorType& type) {
  const std::optional<Quantization>& q = type.quantization;
  if (!q) return true;
  return q->scales.size() == q->zero_points.size() &&
         (q->is_per_tensor() ||
          (q->axis < type.shape.size() && std::ssize(q->scales) == type.shape[q->axis]));
}

}  // namespace

void check_graph(const Graph& graph, std::string_view stage) {
  for (const Value node : graph.live_nodes()) {
    const auto check = [&](bool holds, std::string_view fault) {
      ensure(holds, "after {}, the {} node '{}' {}", stage, node->op->name, node->name, fault);
    };
    check(std::ranges::all_of(
              node->inputs,
              [&](Value input) { return input->graph == &graph && input->id < node->id; }),
          "reads a value that does not come before it");
    check(node->inputs.empty() == (node->is<op::Input>() || node->is<op::Constant>()),
          "has the wrong number of inputs");
    check(node->op->has_valid_type(*node), "has a type that does not follow from its inputs");
    check(has_valid_scales(node->type), "has scales that do not fit its shape");
  }
  for (const GraphState& state : graph.states()) {
    ensure(state.next->element() == state.value->element() &&
               state.next->shape() == state.value->shape(),
           "after {}, the state '{}' changes its type", stage, state.name);
  }
}

}  // namespace ingot
