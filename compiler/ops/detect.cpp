// The builders and lowering of NonZero and of non-maximum suppression.
#include "compiler/ops/detect.h"

#include <ingot/kernels.h>

#include "compiler/ops/ops.h"
#include "compiler/program/lowering.h"
#include "kernels/detect/detect_generated.h"

namespace ingot {

Value suppress(Value boxes, Value scores, const Suppression& how) {
  Graph& graph = *boxes->graph;
  require_format_2(graph, "it is a non-maximum suppression");
  require(boxes->element() == Type::kFloat32 && scores->element() == Type::kFloat32 &&
              boxes->rank() == 2 && scores->rank() == 2 && extents_of(boxes)[1] == 4 &&
              extents_of(scores)[0].is_constant() && boxes->shape()[0] == scores->shape()[1],
          "its boxes {} {} and its scores {} {} do not fit", to_string(boxes->element()),
          to_string(boxes->shape()), to_string(scores->element()), to_string(scores->shape()));
  const Size count = sized::same_extent(graph, extents_of(boxes)[0], extents_of(scores)[1]);
  const Size most = smaller_of(larger_of(how.most, 0), boxes->shape()[0]);
  Values thresholds{how.overlap, how.score, how.sigma != nullptr ? how.sigma : scalar(scores, 0)};
  for (Value& threshold : thresholds) threshold = reshape(cast(threshold, Type::kFloat32), {});
  const Value all = graph.add(op::Suppress{most.high(), how.sigma != nullptr},
                              {plain(boxes), plain(scores), stack(thresholds, 0),
                               vector_of(graph, {count, most}, Type::kInt32)},
                              {Type::kInt32, scores->shape()});
  return slice(all, 1, 0, most.high());
}

Value nonzero(Value x) {
  const Value flat = true_positions(cast(x, Type::kBool));
  if (x->rank() == 0 || x->count() == 0)
    return sized::broadcast_to(scalar(*x->graph, Type::kInt64, 0),
                               {std::ssize(x->shape()), extents_of(flat)[0]});
  Values coordinates;
  for (std::size_t axis = 0; axis < x->rank(); ++axis) {
    const std::int64_t stride = count_between(x->shape(), axis + 1, x->rank());
    Value own = stride == 1 ? flat : divide(flat, scalar(flat, static_cast<double>(stride)));
    if (axis != 0)
      own = elementwise(fn::kRem, {own, scalar(flat, static_cast<double>(x->shape()[axis]))});
    coordinates.push_back(own);
  }
  return cast(stack(coordinates, 0), Type::kInt64);
}

void op::NonZero::lower(Lowering& to, const Node& node) {
  to.add_step(node, kernels::detect_nonzero,
              serialize_params(fb::NonZeroT{.count = narrow(node.count() - 1)}), to.inputs_of(node),
              Precision::kMoves);
}

void op::Suppress::lower(Lowering& to, const Node& node) const {
  const fb::SuppressionT params{.boxes = narrow(node.shape()[1]),
                                .classes = narrow(node.shape()[0]),
                                .most = narrow(most),
                                .is_soft = is_soft};
  to.add_step(node, kernels::detect_suppress, serialize_params(params), to.inputs_of(node),
              Precision::kMoves)
      .edges = edges_at({}, 2);
}

}  // namespace ingot
