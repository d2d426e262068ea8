// Each rule turns operation(transpose(x)) into transpose(operation(x)). The graph merges transposes
// that meet, and drops those that undo each other.
#include <algorithm>
#include <numeric>

#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// A reshape can go first if each of its axes lies within axes that the transpose keeps together.
Value view_before_transpose(const Transposed& input) {
  struct Run {
    std::size_t first_axis;  // In the source.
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
    // Leading axes of one element, such as a batch, stay in front.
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
  // Where two transposes cancel, an earlier node comes up again. It must not be turned back.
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
