#include <cmath>
#include <limits>
#include <numeric>

#include "compiler/graph/build.h"

namespace ingot {
namespace {

Value widened(Value x) {
  if (element_bytes(x->element()) >= 4) return x;
  return cast(x, is_float(x->element()) ? Type::kFloat32 : Type::kInt32);
}

Value reduce_range(const Function& function, Value x, std::size_t first, std::size_t end,
                   Type result, bool last_of_ties = false) {
  const Kernel& kernel = kernel_for(fmt::format("reduce_{}", function.name), {x->element()});
  Shape shape = x->shape();
  for (std::size_t axis = first; axis < end; ++axis) shape[axis] = 1;
  return x->graph->add(op::Reduce{function, &kernel, first, end, last_of_ties}, {x},
                       {result, shape});
}

// The reduction of no elements.
Value identity(const Function& function, Value x) {
  if (function == fn::kSum || function == fn::kProd) return scalar(x, function == fn::kSum ? 0 : 1);
  if (x->element() == Type::kBool) return scalar(x, function == fn::kMin ? 1 : 0);
  require(is_float(x->element()), "it takes the {} of no elements", function.name);
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return scalar(x, function == fn::kMean  ? std::nan("")
                   : function == fn::kMin ? kInfinity
                                          : -kInfinity);
}

}  // namespace

Value reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes) {
  const std::vector<bool> is_reduced = resolve_axes(axes, x->rank());
  Shape shape = x->shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = is_reduced[axis] ? 1 : shape[axis];

  Value result = x;
  if (x->count() == 0) {
    result = broadcast_to(count_elements(shape) == 0 ? scalar(x, 0) : identity(function, x), shape);
  } else if (function == fn::kMean && !is_float(x->element())) {
    // A sum of int32 may overflow where their mean does not.
    const Value wide = x->element() == Type::kInt32 ? cast(x, Type::kInt64) : widened(x);
    const Value sum = reduce(fn::kSum, wide, axes, true);
    const std::int64_t terms = x->count() / sum->count();
    result = divide(sum, scalar(sum, static_cast<double>(terms)));
  } else {
    // One step for each run of neighbouring axes; an axis of one element joins any run.
    for (std::size_t first = 0; first < x->rank(); ++first) {
      if (!is_reduced[first] || result->shape()[first] == 1) continue;
      std::size_t end = first;
      while (end < x->rank() && (is_reduced[end] || shape[end] == 1)) ++end;
      while (!is_reduced[end - 1]) --end;
      result = widened(result);
      result = reduce_range(function, result, first, end, result->element());
    }
  }
  result = cast(result, x->element());
  return keeps_axes ? result : squeeze(result, axes);
}

Value find_extreme(const Function& function, Value x, std::int64_t axis, bool keeps_axis,
                   bool last_of_ties) {
  const std::size_t at = resolve_axis(axis, x->rank());
  require(x->shape()[at] != 0, "it searches an empty axis");
  const Value result = reduce_range(function, widened(x), at, at + 1, Type::kInt64, last_of_ties);
  return keeps_axis ? result : squeeze(result, {axis});
}

Value cumulate(const Function& function, Value x, std::int64_t axis, ScanOptions options) {
  const Value wide = widened(x);
  const op::Scan op{&kernel_for(fmt::format("scan_{}", function.name), {wide->element()}),
                    resolve_axis(axis, x->rank()), options.is_exclusive, options.is_reversed};
  return cast(x->graph->add(op, {wide}, {wide->element(), x->shape()}), x->element());
}

Value top_k_positions(Value x, std::int64_t axis, std::int64_t k, bool takes_largest) {
  const std::size_t at = resolve_axis(axis, x->rank());
  require(k >= 0 && k <= x->shape()[at], "it takes {} of {} elements", k, x->shape()[at]);
  AxisOrder order(x->rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[at], order.back());
  const Value lines = widened(transpose(x, order));
  kernel_for("topk", {lines->element()});
  Shape shape = lines->shape();
  shape.back() = k;
  return transpose(x->graph->add(op::TopK{takes_largest}, {lines}, {Type::kInt64, shape}), order);
}

Value softmax(Value x, std::int64_t axis, bool log) {
  require(x->element() == Type::kFloat32, "softmax is not supported on {}",
          to_string(x->element()));
  return x->graph->add(op::Softmax{resolve_axis(axis, x->rank()), log}, {x},
                       {x->element(), x->shape()});
}

}  // namespace ingot
