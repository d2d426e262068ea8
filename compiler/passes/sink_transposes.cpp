// Each rule turns operation(transpose(x)) into transpose(operation(x)). The graph merges transposes
// that meet, and drops those that undo each other.
#include <algorithm>
#include <numeric>

#include "compiler/graph/build.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// A node, seen from before a transpose of one of its inputs.
class Sinking {
 public:
  Sinking(Value node, Value transposed)
      : node_(node),
        order_(transposed->as<op::Transpose>()->order),
        source_(transposed->inputs[0]) {}

  // What is left of the node, or null.
  Value sink() const {
    return std::visit([&](const auto& op) { return sink(op); }, node_->op);
  }

 private:
  // Lists for each axis are put in the source's order.
  Shape untransposed(const Shape& list) const {
    Shape result(list.size());
    for (std::size_t axis = 0; axis < list.size(); ++axis) result[order_[axis]] = list[axis];
    return result;
  }

  Value rebuild(Op op, Values inputs) const {
    Graph& graph = *node_->graph;
    const Value moved = graph.add(std::move(op), std::move(inputs),
                                  node_->type.moved_to(untransposed(node_->shape())));
    return graph.add(op::Transpose{order_}, {moved}, node_->type);
  }

  // Null if that would take a new step for any input.
  Value rebuild_with_all_inputs(Op op) const {
    Values inputs;
    for (const Value input : node_->inputs) {
      const Value moved =
          transpose(reshape(input, with_rank(input->shape(), node_->rank())), inverse(order_));
      const bool is_new = moved->id > node_->id;
      if (moved->as<op::Transpose>() != nullptr && is_new) return nullptr;
      inputs.push_back(moved);
    }
    return rebuild(std::move(op), std::move(inputs));
  }

  template <typename Kind>
  Value sink(const Kind& op) const {
    constexpr bool kIsElementwise = std::is_same_v<Kind, op::Elementwise> ||
                                    std::is_same_v<Kind, op::IntegerElementwise> ||
                                    std::is_same_v<Kind, op::Lookup>;
    const bool broadcasts = source_->rank() != node_->rank() || source_->count() != node_->count();
    return kIsElementwise && !broadcasts ? rebuild_with_all_inputs(op) : nullptr;
  }

  Value sink(const op::Concat& op) const {
    return rebuild_with_all_inputs(op::Concat{order_[op.axis]});
  }

  Value sink(const op::Slice& op) const {
    if (node_->count() > source_->count()) return nullptr;
    return rebuild(op::Slice{untransposed(op.starts), untransposed(op.steps)}, {source_});
  }

  Value sink(const op::Pad& op) const {
    return rebuild(op::Pad{untransposed(op.before)}, {source_, node_->inputs[1]});
  }

  Value sink(const op::Softmax& op) const {
    return rebuild(op::Softmax{order_[op.axis], op.log}, {source_});
  }

  Value sink(op::Gather op) const {
    // Indices of one axis are never transposed, so the table is.
    if (node_->inputs[1]->rank() != 1 || node_->rank() != source_->rank() || op.depth != 1 ||
        op.batch_axes != 0 || op.per_element)
      return nullptr;
    op.axis = order_[op.axis];
    return rebuild(op, {source_, node_->inputs[1]});
  }

  Value sink(op::Reduce op) const {
    const std::size_t count = op.end - op.first;
    if (count == 0) return nullptr;
    const auto [first, last] = std::ranges::minmax(std::span(order_).subspan(op.first, count));
    if (last - first + 1 != count) return nullptr;
    op.first = first;
    op.end = last + 1;
    return rebuild(op, {source_});
  }

  // A reshape can go first if each of its axes lies within axes that the transpose keeps together.
  Value sink(const op::View& /*op*/) const {
    struct Run {
      std::size_t first_axis;  // In the source.
      std::size_t last_axis;
      std::int64_t count;
    };
    const Shape& extents = source_->shape();
    std::vector<Run> runs;
    for (const std::size_t axis : order_) {
      if (extents[axis] == 1) continue;
      if (runs.empty() || runs.back().last_axis > axis ||
          count_between(extents, runs.back().last_axis + 1, axis) != 1)
        runs.push_back({axis, axis, 1});
      runs.back().last_axis = axis;
      runs.back().count *= extents[axis];
    }

    std::vector<std::size_t> places;
    auto run = runs.begin();
    for (const std::int64_t extent : node_->shape()) {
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
    for (const std::size_t axis : by_place) shape.push_back(node_->shape()[axis]);
    return node_->graph->add(op::Transpose{inverse(by_place)}, {reshape(source_, shape)},
                             node_->type);
  }

  Value node_;
  AxisOrder order_;
  Value source_;
};

}  // namespace

void sink_transposes(Graph& graph) {
  // Where two transposes cancel, an earlier node comes up again. It must not be turned back.
  std::size_t settled = 0;
  graph.rewrite([&](Value node) -> Value {
    if (node->id <= settled) return nullptr;
    for (const Value input : node->inputs) {
      if (input->as<op::Transpose>() == nullptr) continue;
      if (const Value sunk = Sinking(node, input).sink()) {
        settled = std::max(node->id, sunk->id);
        return sunk;
      }
    }
    return nullptr;
  });
}

}  // namespace ingot
