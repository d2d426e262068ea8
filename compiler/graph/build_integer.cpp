#include "compiler/graph/build_integer.h"

#include <algorithm>

#include "compiler/graph/fixed_point.h"

namespace ingot {
namespace {

void require_int8(Value x) {
  require(x->element() == Type::kInt8, "it is not supported on quantised {}",
          to_string(x->element()));
}

TensorType shifted(TensorType type, Type element, std::int32_t offset) {
  type.element = element;
  if (type.quantization) {
    for (std::int32_t& zero_point : type.quantization->zero_points) zero_point += offset;
  }
  return type;
}

Value shift(Value x, Type element, std::int32_t offset) {
  return with_quantization(look_up(x, element, [&](std::int32_t q) { return q + offset; }),
                           shifted(x->type, element, offset).quantization);
}

Value table_of(Graph& graph, const std::vector<std::int32_t>& entries) {
  return graph.add_constant(Tensor::of({std::ssize(entries)}, entries));
}

}  // namespace

Value look_up(Value x, Type result, const std::function<std::int64_t(std::int32_t)>& function) {
  const auto lowest_of = [](Type type) {
    require(type == Type::kInt8 || type == Type::kUint8, "it is not supported on quantised {}",
            to_string(type));
    return type == Type::kInt8 ? -128 : 0;
  };
  const std::int32_t first = lowest_of(x->element());
  const std::int32_t lowest = lowest_of(result);
  op::Lookup op{std::vector<std::uint8_t>(256)};
  for (std::int32_t q = first; q < first + 256; ++q) {
    op.table[static_cast<std::uint8_t>(q)] =
        static_cast<std::uint8_t>(std::clamp<std::int64_t>(function(q), lowest, lowest + 255));
  }
  return x->graph->add(std::move(op), {x}, {result, x->shape()});
}

Value look_up_wide(Value x, const std::function<std::int32_t(std::int32_t)>& function) {
  require_int8(x);
  // A negative index counts from the end.
  std::vector<std::int32_t> entries(256);
  for (std::int32_t q = INT8_MIN; q <= INT8_MAX; ++q)
    entries[static_cast<std::uint8_t>(q)] = function(q);
  return gather(table_of(*x->graph, entries), x, 0);
}

Value steps_from_zero(Value x) {
  const std::int32_t zero_point = scale_of(x->type).zero_point;
  const Value wide = cast(x, Type::kInt32);
  return zero_point != 0 ? subtract(wide, scalar(wide, zero_point)) : wide;
}

Value saturate(Value steps, const TensorType& result) {
  require(result.element == Type::kInt8 || result.element == Type::kInt16,
          "it is not supported on quantised {}", to_string(result.element));
  const std::int32_t zero_point = scale_of(result).zero_point;
  const std::int32_t highest = result.element == Type::kInt8 ? INT8_MAX : INT16_MAX;
  const Value held = elementwise(fn::kClamp, {steps, scalar(steps, -highest - 1 - zero_point),
                                              scalar(steps, highest - zero_point)});
  return cast(zero_point != 0 ? add(held, scalar(held, zero_point)) : held, result.element);
}

Value requantize(Value sums, double factor, const TensorType& result) {
  const FixedPoint fixed = FixedPoint::of(factor);
  return saturate(
      elementwise(fn::kRescale, {sums, scalar(sums, fixed.multiplier), scalar(sums, fixed.shift)}),
      result);
}

TensorType as_signed(TensorType type) {
  return type.element == Type::kUint8 ? shifted(std::move(type), Type::kInt8, -128) : type;
}

Value as_signed(Value x) { return x->element() == Type::kUint8 ? shift(x, Type::kInt8, -128) : x; }

Value as_unsigned(Value x) { return x->element() == Type::kInt8 ? shift(x, Type::kUint8, 128) : x; }

Value integer_elementwise(Value a, Value b, op::IntegerElementwise options) {
  require_int8(a);
  require_int8(b);
  return a->graph->add(std::move(options), {a, b},
                       {Type::kInt8, broadcast_shapes(a->shape(), b->shape())});
}

Value integer_reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes,
                     IntegerArithmetic integer) {
  require_int8(x);
  require(x->count() != 0, "it takes the {} of no elements", function.name);
  // With no axes, each element is a sum of its own, and is still rescaled.
  if (axes.empty())
    return integer_reduce(function, unsqueeze(x, {-1}), {-1}, false, std::move(integer));
  const std::vector<bool> is_reduced = resolve_axes(axes, x->rank());
  // There is one rounding, so one step: the reduced axes are brought together at the first of them.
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

  const op::Reduce op{
      fn::kSum, &kernel_for("reduce_qsum", {Type::kInt8}), first, end, false, std::move(integer)};
  const Value result = reshape(x->graph->add(op, {lines}, {Type::kInt8, sums}), shape);
  return keeps_axes ? result : squeeze(result, axes);
}

Value integer_softmax(Value x, std::int64_t axis, const std::vector<std::int32_t>& powers,
                      IntegerArithmetic integer) {
  require_int8(x);
  const std::size_t at = resolve_axis(axis, x->rank());
  AxisOrder order;
  for (std::size_t other = 0; other < x->rank(); ++other) {
    if (other != at) order.push_back(other);
  }
  order.push_back(at);
  const Value lines = transpose(x, order);
  const Value table = table_of(*x->graph, powers);
  return transpose(x->graph->add(op::IntegerSoftmax{std::move(integer)}, {lines, table},
                                 {Type::kInt8, lines->shape()}),
                   inverse(order));
}

Value integer_log_softmax(Value x, const std::vector<std::int32_t>& powers,
                          const std::vector<std::int32_t>& exponents) {
  require_int8(x);
  resolve_axis(-1, x->rank());
  const Values inputs{x, table_of(*x->graph, powers), table_of(*x->graph, exponents)};
  return x->graph->add(op::IntegerLogSoftmax{}, inputs, {Type::kInt8, x->shape()});
}

LstmState integer_lstm_step(const IntegerLstmCell& cell, Value projected_input, Value recurrent,
                            Value cell_state) {
  require(cell_state->rank() == 2, "its cell state {} is no matrix",
          to_string(cell_state->shape()));
  const Shape& shape = cell_state->shape();
  const std::int64_t sums = std::ssize(cell.factors.gates) * shape[1];
  op::IntegerGates op = cell.factors;
  op.has_peepholes = cell.peepholes != nullptr;
  op.has_norm = cell.norm_weights != nullptr;

  Values inputs;
  const auto take = [&](Value x, Type type, const Shape& expected, std::string_view what) {
    require(x->element() == type && x->shape() == expected, "its {} must be {} {}, not {} {}", what,
            to_string(type), to_string(expected), to_string(x->element()), to_string(x->shape()));
    inputs.push_back(x);
  };
  take(projected_input, Type::kInt32, {shape[0], sums}, "product with the input");
  take(recurrent, Type::kInt32, {shape[0], sums}, "product with the hidden state");
  take(cell_state, Type::kInt16, shape, "cell state");
  if (op.has_peepholes) take(cell.peepholes, Type::kInt16, {sums - shape[1]}, "peepholes");
  if (op.has_norm) {
    take(cell.norm_weights, Type::kInt16, {sums}, "layer norm's weights");
    take(cell.norm_biases, Type::kInt32, {sums}, "layer norm's biases");
  }
  Graph& graph = *cell_state->graph;
  inputs[2] = graph.add(op, inputs, {Type::kInt16, shape});
  return {graph.add(op, inputs, {Type::kInt8, shape}), inputs[2]};
}

}  // namespace ingot
