// Imports the ONNX operators whose number of results depends on the data.
#include <cmath>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

Outputs compress(Call& call) {
  const std::optional<std::int64_t> given = call.find<std::int64_t>("axis");
  const Value x = given ? call[0] : sized::reshape(call[0], {-1});
  const std::int64_t axis = given.value_or(0);
  require(call[1]->rank() == 1 && call[1]->element() == Type::kBool,
          "its condition must be a vector of bools");
  const Value condition =
      sized::slice_between(call[1], 0, 0, extents_of(x)[resolve_axis(axis, x->rank())], 1);
  return gather(x, true_positions(condition), axis);
}

Value corners_from_centres(Value boxes) {
  const Value centres = slice(boxes, 2, 0, 2);
  const Value halves = multiply(slice(boxes, 2, 2, 2), scalar(boxes, 0.5));
  return concat({subtract(centres, halves), add(centres, halves)}, 2);
}

// Gives a row of batch, class and box for each selected box.
Outputs non_max_suppression(Call& call) {
  const Value scores = call[1];
  require(call[0]->rank() == 3 && scores->rank() == 3 &&
              call[0]->shape()[0] == scores->shape()[0] && extents_of(scores)[0].is_constant(),
          "its boxes {} and its scores {} do not fit", to_string(call[0]->shape()),
          to_string(scores->shape()));
  const Value boxes = call.flag("center_point_box") ? corners_from_centres(call[0]) : call[0];
  const auto threshold = [&](std::size_t index, double otherwise) {
    return call.optional(index) != nullptr ? call[index]
                                           : scalar(call.graph(), Type::kFloat32, otherwise);
  };
  const Suppression how{call.optional(2) != nullptr ? call.sizes(2, true).at(0) : 0,
                        threshold(3, 0), threshold(4, -HUGE_VAL)};
  Values images;
  for (std::int64_t i = 0; i < scores->shape()[0]; ++i) {
    const auto of_image = [&](Value x) { return squeeze(slice(x, 0, i, 1), {0}); };
    images.push_back(suppress(of_image(boxes), of_image(scores), how));
  }
  if (images.empty() || images[0]->count() == 0)
    return call.graph().add_constant({Type::kInt64, {0, 3}});
  const Value selected = stack(images, 0);
  const Value is_selected = elementwise(fn::kLessEqual, {scalar(selected, 0), selected});
  const Value chosen = gather(reshape(selected, {-1}), true_positions(is_selected), 0);
  const Value rows =
      concat({slice(nonzero(is_selected), 0, 0, 2), unsqueeze(cast(chosen, Type::kInt64), {0})}, 0);
  return swap_last_axes(rows);
}

constexpr Operator kDetectionOperators[] = {
    {"Compress", compress},
    {"NonMaxSuppression", non_max_suppression},
    {"NonZero", [](Call& c) -> Outputs { return nonzero(c[0]); }},
};

}  // namespace

std::span<const Operator> detection_operators() { return kDetectionOperators; }

}  // namespace ingot::onnx
