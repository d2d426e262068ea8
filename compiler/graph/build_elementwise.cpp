#include <algorithm>
#include <cmath>

#include "compiler/graph/build.h"

namespace ingot {
namespace {

std::string stem_of(const Function& function) {
  return fmt::format("elementwise_{}", function.name);
}

const Kernel& select_kernel(Type type) {
  return kernel_for(fmt::format("elementwise_select_{}", 8 * element_bytes(type)), {});
}

// The smallest tensor that broadcasts to `x`, as far as its last operation shows.
Value before_broadcast(Value x) {
  const auto* op = x->as<op::Slice>();
  for (std::size_t axis = 0; op != nullptr && axis < op->steps.size(); ++axis) {
    if (op->steps[axis] == 0 && x->shape()[axis] > 1) return before_broadcast(slice(x, axis, 0, 1));
  }
  return x;
}

// Computes on the inputs as they were before any explicit broadcast, and broadcasts the result.
Value apply(const Function& function, const Kernel& kernel, Values inputs, Type result) {
  Shape whole;
  Shape computed;
  for (Value& input : inputs) {
    whole = broadcast_shapes(whole, input->shape());
    input = before_broadcast(input);
    computed = broadcast_shapes(computed, input->shape());
  }
  Graph& graph = *inputs[0]->graph;
  return broadcast_to(
      graph.add(op::Elementwise{function, &kernel}, std::move(inputs), {result, computed}), whole);
}

void require_same_type(Value a, Value b) {
  require(a->element() == b->element(), "its operands have different types, {} and {}",
          to_string(a->element()), to_string(b->element()));
}

// The scale and zero point as tensors that broadcast along the quantised axis of `x`.
Values with_parameters(Value x, const Quantization& quantization) {
  Shape shape;
  if (!quantization.is_per_tensor()) {
    shape.assign(x->rank() - resolve_axis(static_cast<std::int64_t>(quantization.axis), x->rank()),
                 1);
    shape[0] = std::ssize(quantization.scales);
  }
  return {x, x->graph->add_constant(Tensor::of(shape, quantization.scales)),
          x->graph->add_constant(Tensor::of(shape, quantization.zero_points))};
}

// As the cast kernels do, an integer keeps its low bits. A float that is out of range throws.
Tensor converted(const Tensor& tensor, Type type) {
  if (is_float(tensor.type) || is_float(type) || type == Type::kBool) {
    std::vector<double> numbers = tensor.numbers();
    for (double& number : numbers)
      number = type == Type::kBool ? (number != 0 ? 1 : 0)
               : is_float(type)    ? number
                                   : std::trunc(number);
    return Tensor::from_numbers(type, tensor.shape, numbers);
  }
  Tensor result{type, tensor.shape};
  for (const std::int64_t integer : tensor.integers()) {
    const auto low = std::as_bytes(std::span(&integer, 1)).first(element_bytes(type));
    result.bytes.insert(result.bytes.end(), low.begin(), low.end());
  }
  return result;
}

}  // namespace

Value elementwise(const Function& function, Values inputs) {
  const Type type = inputs[0]->element();
  for (const Value input : inputs) require_same_type(inputs[0], input);
  const Type wide = is_float(type) ? Type::kFloat32 : Type::kInt32;
  if (element_bytes(type) < 4 && find_kernel_for(stem_of(function), {type}) == nullptr &&
      find_kernel_for(stem_of(function), {wide}) != nullptr) {
    for (Value& input : inputs) input = cast(input, wide);
    return cast(elementwise(function, std::move(inputs)), function.gives_bool ? Type::kBool : type);
  }
  return apply(function, kernel_for(stem_of(function), {type}), std::move(inputs),
               function.gives_bool ? Type::kBool : type);
}

Value add(Value a, Value b) { return elementwise(fn::kAdd, {a, b}); }
Value subtract(Value a, Value b) { return elementwise(fn::kSub, {a, b}); }
Value multiply(Value a, Value b) { return elementwise(fn::kMul, {a, b}); }
Value divide(Value a, Value b) { return elementwise(fn::kDiv, {a, b}); }
Value negate(Value x) { return multiply(x, scalar(x, -1)); }

Value clamp(Value x, Activation bounds) {
  if (bounds == Activation{}) return x;
  if (is_float(x->element()))
    return elementwise(fn::kClamp, {x, scalar(x, bounds.min), scalar(x, bounds.max)});
  if (std::isfinite(bounds.min)) x = elementwise(fn::kMax, {x, scalar(x, bounds.min)});
  return std::isfinite(bounds.max) ? elementwise(fn::kMin, {x, scalar(x, bounds.max)}) : x;
}

Value select(Value condition, Value if_true, Value if_false) {
  require(condition->element() == Type::kBool, "its condition is {}, not bool",
          to_string(condition->element()));
  require_same_type(if_true, if_false);
  const Type type = if_true->element();
  return apply(fn::kSelect, select_kernel(type), {condition, if_true, if_false}, type);
}

Value cast(Value x, Type type) {
  const Type from = x->element();
  if (from == type) return x;
  const auto is_direct = [](Type a, Type b) {
    return find_kernel_for("elementwise_cast", {a, b}) != nullptr;
  };
  // Float16 has a way only to float32.
  const bool is_half = from == Type::kFloat16 || type == Type::kFloat16;
  const Type between = is_half ? Type::kFloat32 : Type::kInt32;
  if (!is_direct(from, type) && (is_half || (is_direct(from, between) && is_direct(between, type))))
    return cast(cast(x, between), type);
  // The device has no use for the other types, but exporters write constants in them.
  if (!is_direct(from, type) && x->is_constant())
    return x->graph->add_constant(converted(x->tensor(), type));
  return apply(fn::kCast, kernel_for("elementwise_cast", {from, type}), {x}, type);
}

// A step and not a view, because the passes take a view to keep the numbers. It selects one tensor
// either way.
Value bit_cast(Value x, Type type) {
  require(element_bytes(type) == element_bytes(x->element()) && type != Type::kBool &&
              type != Type::kFloat64,
          "it cannot read {} as {}", to_string(x->element()), to_string(type));
  return apply({"bit_cast", Precision::kMoves}, select_kernel(type),
               {scalar(*x->graph, Type::kBool, 1), x, x}, type);
}

Value quantize(Value x, Type type, const Quantization& quantization, const Function& rounding) {
  require(x->element() == Type::kFloat32, "it quantises {}, not float32", to_string(x->element()));
  const Value result = apply(rounding, kernel_for(stem_of(rounding), {type}),
                             with_parameters(x, quantization), type);
  require(result->shape() == x->shape(), "its scales do not fit the shape {}",
          to_string(x->shape()));
  return with_quantization(result, quantization);
}

Value dequantize(Value x) {
  return apply(fn::kDequantize, kernel_for(stem_of(fn::kDequantize), {x->element()}),
               with_parameters(x, quantization_of(x->type)), Type::kFloat32);
}

}  // namespace ingot
