// The builders, lowering, int8 conversion and shader recipe of reductions.
#include "compiler/ops/reduce.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/accumulate.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/int16_layers.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/lookup.h"
#include "compiler/ops/slice.h"
#include "compiler/ops/tabulate.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/requantization.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "kernels/reduce/accumulate_generated.h"
#include "kernels/reduce/loops.h"
#include "kernels/reduce/reduce_generated.h"

namespace ingot {
namespace {

Value reduce_range(const Function& function, Value x, std::size_t first, std::size_t end,
                   Type result, bool last_of_ties = false) {
  if (result != Type::kInt16)
    require_kernel_for<fb::Reduce>({{x->element()}, result}, function.name);
  Shape shape = x->shape();
  for (std::size_t axis = first; axis < end; ++axis) shape[axis] = 1;
  return x->graph->add(op::Reduce{function, first, end, last_of_ties}, {x}, {result, shape});
}

// Returns `x` in a type that has a kernel for `function`. Bytes are compared as int8, which keeps
// their order, since a wider type would take four times the RAM.
Value for_reduction(const Function& function, Value x) {
  if (function == fn::kMax && x->element() == Type::kInt16 && x->graph->allows_format(2)) return x;
  const bool compares = function.precision == Precision::kExact;
  if (!compares || element_bytes(x->element()) != 1 || !x->graph->allows_format(2))
    return widened(x);
  return x->element() == Type::kBool ? bit_cast(x, Type::kInt8) : as_signed(x);
}

// Returns the result of reducing an empty set of elements, such as 0 for a sum.
Value identity(const Function& function, Value x) {
  if (function == fn::kSum || function == fn::kProd) return scalar(x, function == fn::kSum ? 0 : 1);
  if (x->element() == Type::kBool) return scalar(x, function == fn::kMin ? 1 : 0);
  require(is_float(x->element()), "it takes the {} of no elements", function.name);
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return scalar(x, function == fn::kMean  ? std::nan("")
                   : function == fn::kMin ? kInfinity
                                          : -kInfinity);
}

// Returns the parameters with which the accumulating kernel computes the same reduction in bands,
// or nothing if that kernel does not support the reduction.
std::optional<fb::AccumulateT> as_accumulation(const op::Reduce& op, Type type,
                                               const fb::ReduceT& params) {
  if (op.integer) {
    return fb::AccumulateT{.input_zero_point = params.input_zero_point,
                           .requantization = params.requantization};
  }
  for (const auto& [function, fold] :
       {std::pair(fn::kSum, fb::Fold::Sum), std::pair(fn::kMean, fb::Fold::Mean),
        std::pair(fn::kMax, fb::Fold::Max)}) {
    if (op.function == function && type == Type::kFloat32)
      return fb::AccumulateT{.fold = fold, .chunk = kernels::reduce::kChunk};
  }
  return std::nullopt;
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
    // Sum int32 in int64, because the sum may overflow even when the mean does not.
    const Value wide = x->element() == Type::kInt32 ? cast(x, Type::kInt64) : widened(x);
    const Value sum = reduce(fn::kSum, wide, axes, true);
    const std::int64_t terms = x->count() / sum->count();
    result = divide(sum, scalar(sum, static_cast<double>(terms)));
  } else {
    // Add one node for each run of adjacent reduced axes. An axis of extent 1 does not break a run.
    for (std::size_t first = 0; first < x->rank(); ++first) {
      if (!is_reduced[first] || result->shape()[first] == 1) continue;
      std::size_t end = first;
      while (end < x->rank() && (is_reduced[end] || shape[end] == 1)) ++end;
      while (!is_reduced[end - 1]) --end;
      result = for_reduction(function, result);
      result = reduce_range(function, result, first, end, result->element());
    }
  }
  result = cast(x->element() == Type::kUint8 ? as_unsigned(result) : result, x->element());
  return keeps_axes ? result : squeeze(result, axes);
}

Value find_extreme(const Function& function, Value x, std::int64_t axis, bool keeps_axis,
                   bool last_of_ties) {
  const std::size_t at = resolve_axis(axis, x->rank());
  require(x->shape()[at] != 0, "it searches an empty axis");
  // The kernels for bytes give int32, which is often the type that the model wants in the end.
  x = for_reduction(function, x);
  const Value result =
      reduce_range(function, x, at, at + 1,
                   x->element() == Type::kInt8 ? Type::kInt32 : Type::kInt64, last_of_ties);
  return cast(keeps_axis ? result : squeeze(result, {axis}), Type::kInt64);
}

Value integer_reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes,
                     IntegerArithmetic integer) {
  require_quantized(x);
  require(x->count() != 0, "it takes the {} of no elements", function.name);
  // With no axes to reduce, each element is a sum of one term, and must still be requantised.
  if (axes.empty())
    return integer_reduce(function, unsqueeze(x, {-1}), {-1}, false, std::move(integer));
  const std::vector<bool> is_reduced = resolve_axes(axes, x->rank());
  // The result must be rounded only once, so it needs a single node. A transpose makes the reduced
  // axes adjacent, at the position of the first of them.
  AxisOrder order;
  AxisOrder later;
  Shape shape = x->shape();
  for (std::size_t axis = 0, reduced = 0; axis < x->rank(); ++axis) {
    reduced += is_reduced[axis] ? 1U : 0U;
    (is_reduced[axis] || reduced == 0 ? order : later).push_back(axis);
    if (is_reduced[axis]) shape[axis] = 1;
  }
  const std::size_t end = order.size();
  const std::size_t first = end - axes.size();
  order.insert(order.end(), later.begin(), later.end());
  const Value lines = transpose(x, order);
  Shape sums = lines->shape();
  for (std::size_t axis = first; axis < end; ++axis) sums[axis] = 1;
  if (function == fn::kMean) integer.divisor = count_between(lines->shape(), first, end);

  const op::Reduce op{fn::kSum, first, end, false, std::move(integer)};
  const Value result = reshape(x->graph->add(op, {lines}, {x->element(), sums}), shape);
  return keeps_axes ? result : squeeze(result, axes);
}

Attributes op::Reduce::attributes() const {
  return {function, {"first", first}, {"end", end}, {"last_of_ties", last_of_ties}, integer};
}

bool op::Reduce::has_valid_type(const Node& node) const {
  Shape shape = node.inputs[0]->shape();
  for (std::size_t axis = first; axis < end; ++axis) shape.at(axis) = 1;
  return node.shape() == shape && (node.element() == Type::kInt16 ||
                                   has_kernel_for<fb::Reduce>(Signature::of(node), function.name));
}

void op::Reduce::lower(Lowering& to, const Node& node) const {
  if (node.element() == Type::kInt16) return lower_int16(to, node, *this);
  auto params = lines_of<fb::ReduceT>(node.inputs[0]->shape(), first, end);
  params.last_of_ties = last_of_ties;
  Operands inputs{to.access(node.inputs[0])};
  if (integer) {
    params.input_zero_point = static_cast<std::int8_t>(integer->input_zero_point);
    params.requantization = lower_requantization(to, *integer, {}, inputs);
  }
  Step& step = to.add_step(node, kernel_for<fb::Reduce>(node, function.name),
                           serialize_params(params), std::move(inputs), function.precision);
  if (function.precision == Precision::kExact) step.edges = edges_at();
  if (const auto running = as_accumulation(*this, node.element(), params); running && first <= 1)
    step.rows = split_reduction(node, first, end, *running);
  if (!step.rows)
    step.rows =
        split_items(node.inputs[0], node, params.outer, varying(params, &fb::ReduceT::outer));
}

std::optional<InputAxes> op::Reduce::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis < first || result.axis >= end);
}

Value op::Reduce::before_transpose(const Transposed& input) const {
  if (first == end) return nullptr;
  const auto [lowest, highest] =
      std::ranges::minmax(std::span(input.order).subspan(first, end - first));
  if (highest - lowest + 1 != end - first) return nullptr;
  return input.rebuild(Reduce{function, lowest, highest + 1, last_of_ties, integer},
                       {input.source});
}

Value op::Reduce::to_integer(const Node& node, const IntegerResult& result) const {
  const Value x = result.behind(node.inputs[0]);
  const bool picks = function == fn::kMin || function == fn::kMax;
  if (x == nullptr || (!picks && function != fn::kMean && function != fn::kSum)) return nullptr;
  AxisList axes;
  for (std::size_t axis = first; axis < end; ++axis)
    axes.push_back(static_cast<std::int64_t>(axis));
  if (picks) return reduce(function, result.requantized(node.inputs[0]), axes, true);
  if (result.type == Type::kInt16 && x->count() > node.count() << 16) return nullptr;
  return result.clamped(
      integer_reduce(function, x, axes, true, result.arithmetic(x, {result.ratio(x)})));
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Reduce& p) {
  const Constants lines = line_constants(p.outer(), p.count(), p.inner());
  if (request.takes(Type::kInt8) && request.entry.function == fn::kSum.name) {
    return each_result(request, "accumulate",
                       lines + scaling_of(p.requantization()) +
                           Constants{{"kIsInt8", true},
                                     {"kInputZeroPoint", p.input_zero_point()},
                                     {"kTotal", p.count()}},
                       loop_of(p.count()));
  }
  return each_result(request, "reduce",
                     lines + Constants{{"kType", request.type_of_input()},
                                       {"kOperation", operation_of(request)},
                                       {"kChunk", kernels::reduce::kChunk},
                                       {"kFinds", request.entry.function == fn::kArgMin.name ||
                                                      request.entry.function == fn::kArgMax.name},
                                       {"kTakesLast", p.last_of_ties()}},
                     loop_of(p.count()));
}

}  // namespace ingot::spirv
