#include "compiler/graph/build_integer.h"

#include <algorithm>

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
  const Value table = x->graph->add_constant(Tensor::of({std::ssize(powers)}, powers));
  return transpose(x->graph->add(op::IntegerSoftmax{std::move(integer)}, {lines, table},
                                 {Type::kInt8, lines->shape()}),
                   inverse(order));
}

}  // namespace ingot
