// Imports the TFLite operators that spread elements over a new tensor: into segments, at sparse
// indices, or along a diagonal.
#include <algorithm>
#include "compiler/import/tflite/quantized.h"

namespace ingot::tflite {
namespace {

// Combines the parts of `x` that have the same number in `ids` into one of `count` segments. A part
// with a negative number goes to a spare first segment, which is then dropped.
Value combine_segments(const Function& function, Value x, Value ids, std::int64_t count) {
  require(count >= 0 && count < INT32_MAX && ids->rank() <= x->rank(),
          "its ids {} do not make {} segments of {}", to_string(ids->shape()), count,
          to_string(x->shape()));
  const double highest =
      is_float(x->element()) ? double{std::numeric_limits<float>::max()} : INT32_MAX;
  const double lowest = is_float(x->element()) ? -highest : INT32_MIN;
  const double empty = function == fn::kAdd   ? 0
                       : function == fn::kMul ? 1
                       : function == fn::kMin ? highest
                                              : lowest;
  Shape shape = extents_between(x->shape(), ids->rank(), x->rank());
  shape.insert(shape.begin(), count + 1);
  const Value rows = unsqueeze(add(clamp(ids, {.min = -1}), scalar(ids, 1)), {-1});
  return ingot::slice(scatter_nd(broadcast_to(scalar(x, empty), shape), rows, x, &function, false),
                      0, 1, count);
}

template <const Function& kFunction>
Outputs unsorted_segments(const Call& call) {
  return combine_segments(kFunction, unquantized(call[0]), call[1], call.integer(2));
}

Outputs sorted_segments(const Call& call) {
  const Shape ids = call.integers(1);
  require(!ids.empty() && ids[0] >= 0 && ids.back() < INT32_MAX && std::ranges::is_sorted(ids),
          "its segment ids are not in order");
  return combine_segments(fn::kAdd, unquantized(call[0]), call[1], ids.back() + 1);
}

Outputs sparse_to_dense(const Call& call) {
  const Shape shape = call.integers(1);
  const Value indices = ingot::reshape(call[0], {-1, std::ssize(shape)});
  return scatter_nd(broadcast_to(ingot::reshape(call[3], {}), shape), indices,
                    broadcast_to(call[2], {indices->shape()[0]}), nullptr, false);
}

// Returns the matrices `x` with `diagonal` on their main diagonals.
Value with_diagonal(Value x, Value diagonal) {
  require(x->rank() >= 2 && diagonal->rank() + 1 == x->rank(), "its diagonal {} does not fit {}",
          to_string(diagonal->shape()), to_string(x->shape()));
  const std::int64_t rows = x->shape()[x->rank() - 2];
  const std::int64_t columns = x->shape().back();
  const Value row_numbers = unfolded(unsqueeze(positions(*x->graph, rows), {1}), rows * columns);
  const Value is_on = elementwise(fn::kEqual, {row_numbers, positions(*x->graph, columns)});
  return select(is_on, unsqueeze(diagonal, {rows <= columns ? -1 : -2}), x);
}

Outputs diagonal_matrix(const Call& call) {
  Shape shape = call[0]->shape();
  require(!shape.empty(), "its diagonal is a scalar");
  shape.push_back(shape.back());
  return with_diagonal(broadcast_to(scalar(call.declared(0), 0), shape), call.declared(0));
}

constexpr Operator kSegmentOperators[] = {
    {"MATRIX_DIAG", diagonal_matrix},
    {"MATRIX_SET_DIAG", [](const Call& c) -> Outputs { return with_diagonal(c[0], c[1]); }},
    {"SEGMENT_SUM", sorted_segments, "constant ids, since they decide its shape"},
    {"SPARSE_TO_DENSE", sparse_to_dense},
    {"UNSORTED_SEGMENT_MAX", unsorted_segments<fn::kMax>},
    {"UNSORTED_SEGMENT_MIN", unsorted_segments<fn::kMin>},
    {"UNSORTED_SEGMENT_PROD", unsorted_segments<fn::kMul>},
    {"UNSORTED_SEGMENT_SUM", unsorted_segments<fn::kAdd>},
};

}  // namespace

std::span<const Operator> segment_operators() { return kSegmentOperators; }

}  // namespace ingot::tflite
