// Moves transposes towards the outputs, one operation at a time:
//
//   operation(transpose(x))  ->  transpose(operation(x))
//
// Each operation supplies its rule as `before_transpose`, and this file has the rule for views.
// `Graph::add` merges transposes that meet, and drops those that cancel.
#include <algorithm>
#include <numeric>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Rewrites reshape(transpose(x)) as transpose(reshape(x)), or returns null. That is possible if
// each axis of the reshape falls within one run of axes that the transpose keeps adjacent and in
// order.
Value view_before_transpose(const Transposed& input) {
  struct Run {
    std::size_t first_axis;  // An axis of the transpose's input.
    std::size_t last_axis;
    std::int64_t count;
  };
  const Shape& extents = input.source->shape();
  std::vector<Run> runs;
  for (const std::size_t axis : input.order) {
    if (extents[axis] == 1) continue;
    if (runs.empty() || runs.back().last_axis > axis ||
        count_between(extents, runs.back().last_axis + 1, axis) != 1)
      runs.push_back({axis, axis, 1});
    runs.back().last_axis = axis;
    runs.back().count *= extents[axis];
  }

  std::vector<std::size_t> places;
  auto run = runs.begin();
  for (const std::int64_t extent : input.node->shape()) {
    if (extent != 1 && run->count == 1) ++run;
    if (run->count % extent != 0) return nullptr;
    run->count /= extent;
    // Leading axes of extent 1, such as a batch axis, stay in front.
    const bool leads =
        extent == 1 && std::ranges::all_of(places, [](std::size_t place) { return place == 0; });
    places.push_back(leads ? 0 : run->first_axis + 1);
  }
  AxisOrder by_place(places.size());
  std::iota(by_place.begin(), by_place.end(), 0);
  std::ranges::stable_sort(by_place, {}, [&](std::size_t axis) { return places[axis]; });
  Shape shape;
  for (const std::size_t axis : by_place) shape.push_back(input.node->shape()[axis]);
  return input.node->graph->add(op::Transpose{inverse(by_place)}, {reshape(input.source, shape)},
                                input.node->type);
}

}  // namespace

void sink_transposes(Graph& graph) {
  // When two transposes cancel, the rule is shown an earlier node again. Nodes with ids up to
  // `settled` are skipped, so that the rule does not undo its own work.
  std::size_t settled = 0;
  graph.rewrite([&](Value node) -> Value {
    if (node->id <= settled) return nullptr;
    for (const Value input : node->inputs) {
      if (!input->is<op::Transpose>()) continue;
      const Transposed transposed(node, input);
      if (const Value sunk = node->is<op::View>() ? view_before_transpose(transposed)
                                                  : node->op->before_transpose(transposed)) {
        settled = std::max(node->id, sunk->id);
        return sunk;
      }
    }
    return nullptr;
  });
}

}  // namespace ingot
