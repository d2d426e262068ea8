// Imports the TFLite operators that select boxes or elements. Apart from WHERE, they have results
// of a fixed size, with zeros after the last that they found.
#include <cmath>
#include <limits>

#include "compiler/import/tflite/named_options.h"
#include "compiler/ops/ops.h"

namespace ingot::tflite {
namespace {

Value is_present(Value selected) {
  return elementwise(fn::kLessEqual, {scalar(selected, 0), selected});
}
Value or_first(Value selected) { return elementwise(fn::kMax, {selected, scalar(selected, 0)}); }
Value or_zero(Value is_found, Value x) { return select(is_found, x, scalar(x, 0)); }
Value count_true(Value flags) {
  return reduce(fn::kSum, cast(flags, Type::kInt32), all_axes(flags->rank()), false);
}
Value total_of(Value x, std::int64_t axis) { return reduce(fn::kSum, x, {axis}, false); }

// Returns the intersection over union of each pair of `boxes`.
Value overlaps_of(Value boxes) {
  const Values corners = split(boxes, 1, {2, 2});
  const Value low = elementwise(fn::kMin, corners);
  const Value high = elementwise(fn::kMax, corners);
  const auto area = [](Value sides) {
    return reduce(fn::kProd, clamp(sides, {.min = 0}), {-1}, false);
  };
  const Value shared = area(subtract(elementwise(fn::kMin, {unsqueeze(high, {1}), high}),
                                     elementwise(fn::kMax, {unsqueeze(low, {1}), low})));
  const Value own = area(subtract(high, low));
  const Value ratio = divide(shared, subtract(add(unsqueeze(own, {1}), own), shared));
  return or_zero(elementwise(fn::kLess, {scalar(shared, 0), shared}), ratio);
}

// Returns the factor by which soft suppression has lowered the score of each of the selected
// `boxes`.
Value decay_of(Value boxes, Value sigma) {
  const Value overlaps = overlaps_of(boxes);
  const Value places = positions(*boxes->graph, boxes->shape()[0]);
  const Value earlier = or_zero(elementwise(fn::kLess, {places, unsqueeze(places, {1})}),
                                multiply(overlaps, overlaps));
  const Value scale = or_zero(elementwise(fn::kLess, {scalar(sigma, 0), sigma}),
                              divide(scalar(sigma, -0.5), sigma));
  return elementwise(fn::kExp, {multiply(total_of(earlier, 1), scale)});
}

template <bool kGivesScores>
Outputs non_max_suppression(const Call& call) {
  const std::int64_t most = call.integer(2);
  require(call[1]->rank() == 1 && call[1]->count() != 0 && most >= 0 && most <= limits::kLength,
          "it takes {} boxes by the scores {}", most, to_string(call[1]->shape()));
  // This operator also drops a box whose overlap equals the threshold.
  const Value overlap =
      subtract(multiply(call[3], scalar(call[3], 1 - 0x1p-24)), scalar(call[3], 1e-30));
  const bool is_soft = kGivesScores && uniform_value(call[5]) != 0;
  const Value found = reshape(suppress(call[0], unsqueeze(call[1], {0}),
                                       {most, overlap, call[4], is_soft ? call[5] : nullptr}),
                              {-1});
  const Value selected = pad(found, {0}, {most - found->count()}, scalar(found, -1));
  const Value is_found = is_present(selected);
  const Value indices = or_first(selected);
  if (!kGivesScores) return Values{indices, count_true(is_found)};
  Value scores = gather(plain(call[1]), indices, 0);
  if (is_soft)
    scores = multiply(scores, decay_of(gather(plain(call[0]), indices, 0), reshape(call[5], {})));
  return Values{indices, or_zero(is_found, scores), count_true(is_found)};
}

Value as_floats(Value x) { return x->type.quantization ? dequantize(x) : x; }

// Returns the corners of the boxes that `codes` give as offsets from the centres and sizes of
// `anchors`.
Value decode_boxes(Value codes, Value anchors, const NamedOptions& options) {
  const auto scaled = [&](std::int64_t first, const char* a, const char* b) {
    const std::vector scales{options[a].AsFloat(), options[b].AsFloat()};
    return divide(slice(codes, 1, first, 2), codes->graph->add_constant(Tensor::of({2}, scales)));
  };
  const Value sizes = slice(anchors, 1, 2, 2);
  const Value centres =
      add(multiply(scaled(0, "y_scale", "x_scale"), sizes), slice(anchors, 1, 0, 2));
  const Value halves = multiply(elementwise(fn::kExp, {scaled(2, "h_scale", "w_scale")}),
                                multiply(sizes, scalar(sizes, 0.5)));
  return concat({subtract(centres, halves), add(centres, halves)}, 1);
}

// One entry for each slot of the result. A box is -1 if its slot is empty.
struct Detections {
  Value boxes;
  Value classes;
  Value scores;
  Value count;
};

// Suppresses once, by each box's best score, and gives the `each` best classes of every survivor.
Detections detect_fast(Value boxes, Value scores, const Suppression& how, std::int64_t each) {
  const Value best = reduce(fn::kMax, scores, {1}, false);
  const Value selected = reshape(suppress(boxes, unsqueeze(best, {0}), how), {-1, 1});
  const Values top = sized::top_k(gather(scores, or_first(reshape(selected, {-1})), 0), 1,
                                  std::min(each, scores->shape()[1]));
  const auto in_slots = [&](Value x, double empty) {
    return reshape(pad(x, {0, 0}, {0, each - x->shape()[1]}, scalar(x, empty)), {-1});
  };
  return {in_slots(broadcast_to(selected, top[0]->shape()), -1), in_slots(top[1], 0),
          in_slots(top[0], 0), count_true(is_present(selected))};
}

// Suppresses within each class, and gives the `most` best survivors of all.
Detections detect_by_class(Value boxes, Value scores, const Suppression& how, std::int64_t most) {
  const Value by_class = swap_last_axes(scores);
  const Value selected = suppress(boxes, by_class, how);
  const Value found = select(is_present(selected), gather_elements(by_class, or_first(selected), 1),
                             scalar(scores, -HUGE_VAL));
  const Values top = sized::top_k(reshape(found, {-1}), 0, std::min(most, found->count()));
  const Value chosen = gather(reshape(selected, {-1}), top[1], 0);
  return {chosen, divide(top[1], scalar(top[1], static_cast<double>(selected->shape()[1]))), top[0],
          count_true(is_present(chosen))};
}

// Imports the last operator of an SSD from the TensorFlow Object Detection API.
Outputs detection_post_process(const Call& call) {
  const NamedOptions options(call);
  const std::int64_t classes = options.extent("num_classes");
  const std::int64_t most = options.extent("max_detections");
  const std::int64_t each = options.extent("max_classes_per_detection");
  const Shape& given = call[1]->shape();
  require(call[0]->rank() == 3 && given.size() == 3 && given[0] == 1 && given[1] != 0 &&
              call[0]->shape()[0] == 1 && call[2]->shape() == Shape{given[1], 4} &&
              (given[2] == classes || given[2] == classes + 1),
          "its boxes {}, scores {} and anchors {} do not fit one image and {} classes",
          to_string(call[0]->shape()), to_string(given), to_string(call[2]->shape()), classes);
  const Value boxes = decode_boxes(as_floats(squeeze(call[0], {0})), as_floats(call[2]), options);
  // An extra first class is the background.
  const Value scores = as_floats(slice(squeeze(call[1], {0}), 1, given[2] - classes, classes));

  // This operator keeps a box whose score equals the threshold.
  const float least = options["nms_score_threshold"].AsFloat();
  const float below =
      std::min(std::nextafter(least, -HUGE_VALF), least - std::numeric_limits<float>::min());
  Suppression how{most, scalar(scores, options["nms_iou_threshold"].AsFloat()),
                  scalar(scores, below)};
  const bool is_regular = options.has("use_regular_nms") && options["use_regular_nms"].AsBool();
  if (is_regular)
    how.most = std::min(
        most, options.has("detections_per_class") ? options.extent("detections_per_class") : 100);
  const Detections found = is_regular ? detect_by_class(boxes, scores, how, most)
                                      : detect_fast(boxes, scores, how, each);

  const Value is_found = is_present(found.boxes);
  const auto in_all_slots = [&](Value flags, Value x) {
    return unsqueeze(slice_or_zero(or_zero(flags, cast(x, Type::kFloat32)), 0, 0, most * each),
                     {0});
  };
  return Values{in_all_slots(unsqueeze(is_found, {1}), gather(boxes, or_first(found.boxes), 0)),
                in_all_slots(is_found, found.classes), in_all_slots(is_found, found.scores),
                reshape(cast(found.count, Type::kFloat32), {1})};
}

constexpr Operator kDetectionOperators[] = {
    {"NON_MAX_SUPPRESSION_V4", non_max_suppression<false>, "a constant number of results"},
    {"NON_MAX_SUPPRESSION_V5", non_max_suppression<true>, "as NON_MAX_SUPPRESSION_V4"},
    {"WHERE", [](const Call& c) -> Outputs { return swap_last_axes(nonzero(c[0])); }},
    {"custom operator TFLite_Detection_PostProcess", detection_post_process},
};

}  // namespace

std::span<const Operator> detection_operators() { return kDetectionOperators; }

}  // namespace ingot::tflite
