// The builders, lowering, int8 conversion and shader recipe of elementwise operations.
#include "compiler/ops/elementwise.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/broadcast.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/integer_elementwise.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/slice.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/entry/entry.h"

namespace ingot {
namespace {

bool selects(const Function& function) {
  return function == fn::kSelect || function == fn::kBitCast;
}

const Kernel& elementwise_kernel(const Function& function, const Signature& types) {
  if (!selects(function)) return kernel_for<fb::Elementwise>(types, function.name);
  const Type bits = bits_of(types.result);
  return kernel_for<fb::Elementwise>({{Type::kBool, bits, bits}, bits}, fn::kSelect.name);
}

// If `x` is an explicit broadcast (a slice with a step of zero), returns the smaller tensor that it
// repeats. Otherwise returns `x`.
Value before_broadcast(Value x) {
  const auto* op = x->as<op::Slice>();
  for (std::size_t axis = 0; op != nullptr && axis < op->steps.size(); ++axis) {
    if (op->steps[axis] == 0 && x->shape()[axis] > 1) return before_broadcast(slice(x, axis, 0, 1));
  }
  return x;
}

// Adds an elementwise node. Explicit broadcasts are moved from the inputs to the result, so that
// the function is computed on as few elements as possible.
Value apply_function(const Function& function, Values inputs, Type result) {
  Signature types{.result = result};
  for (const Value input : inputs) types.inputs.push_back(input->element());
  elementwise_kernel(function, types);  // Called only to throw if the types are not supported.
  Shape whole;
  Shape computed;
  for (Value& input : inputs) {
    whole = broadcast_shapes(whole, input->shape());
    input = before_broadcast(input);
    computed = broadcast_shapes(computed, input->shape());
  }
  Graph& graph = *inputs[0]->graph;
  return broadcast_to(graph.add(op::Elementwise{function}, std::move(inputs), {result, computed}),
                      whole);
}

// Tells the graph that a constant which is about to be widened may be a layer's weights.
void note_narrow_weights(Value x) {
  if (!x->is_constant() || x->rank() < 2) return;
  StoredWeights& stored = x->graph->stored_weights();
  if (x->element() == Type::kFloat16) stored.has_float16 = true;
  if (element_bytes(x->element()) == 1) stored.blocks.insert(StoredWeights::kWholeChannel);
}

void require_same_type(Value a, Value b) {
  require(a->element() == b->element(), "its operands have different types, {} and {}",
          to_string(a->element()), to_string(b->element()));
}

// Returns the inputs of a quantise or dequantise node: `x`, followed by the scales and the zero
// points as constants that broadcast along the quantised axis.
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

// Casts a constant tensor on the host. An integer that is narrowed keeps its low bits, as in the
// cast kernels. Throws if a float is out of range for `type`.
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

// Returns the input values at which the function's result changes abruptly, for the self-test to
// probe. Returns null if the function is smooth.
std::shared_ptr<const Edges> edges_of(const Node& node, const Function& function) {
  const auto is_one_of = [&](std::initializer_list<Function> functions) {
    return std::ranges::count(functions, function) != 0;
  };
  std::vector<double> values;
  if (is_one_of({fn::kEqual, fn::kLess, fn::kLessEqual, fn::kMin, fn::kMax, fn::kClamp})) {
    for (const Value input : node.inputs) {
      if (input->is_constant()) std::ranges::copy(input->tensor().numbers(), back_inserter(values));
    }
    return edges_at(values, function == fn::kClamp ? 1 : 2);
  }
  const bool quantizes = is_one_of({fn::kQuantizeEven, fn::kQuantizeAway});
  const bool truncates = function == fn::kCast && node.inputs[0]->element() == Type::kFloat32 &&
                         !is_float(node.element());
  if (!quantizes && !truncates && !is_one_of({fn::kFloor, fn::kCeil, fn::kRound, fn::kSign}))
    return nullptr;
  const double unit =
      quantizes && node.inputs[1]->is_constant() ? node.inputs[1]->tensor().numbers()[0] : 1;
  for (const double steps : {-1.5, -1.0, -0.5, 0.5, 1.0, 2.5}) values.push_back(steps * unit);
  return edges_at(values);
}

// Converts `sum` to a single int8 product with a bias, if `sum` adds a per-channel constant to a
// matmul or convolution. ONNX's Gemm is imported in that form. `side` is the index of the input
// that may be the product. Returns null if the pattern does not match.
Value biased_product(const Node& sum, std::size_t side, IntegerResult result) {
  const Value user = sum.inputs[side];
  const auto* moved = user->as<op::Transpose>();
  Value product = moved != nullptr ? user->inputs[0] : user;
  if (product->is<op::View>()) product = product->inputs[0];
  const Value constant = sum.inputs[1 - side];
  if (!product->op->weight_channel_axis() || user->shape() != sum.shape()) return nullptr;
  const std::int64_t channels = product->shape().back();
  const Shape shape = with_rank(constant->shape(), sum.rank());
  const auto axis = static_cast<std::size_t>(std::ranges::find(shape, channels) - shape.begin());
  if (constant->count() != channels || axis == shape.size()) return nullptr;
  const Shape& unmoved = moved != nullptr ? user->inputs[0]->shape() : user->shape();
  if (count_between(unmoved, moved != nullptr ? moved->order[axis] : axis, unmoved.size()) !=
      channels)
    return nullptr;
  result.addend = real_numbers_of(constant);
  if (result.addend.empty()) return nullptr;
  const Value integers = product->op->to_integer(*product, result);
  if (integers == nullptr) return nullptr;
  return moved != nullptr ? transpose(reshape(integers, unmoved), moved->order)
                          : reshape(integers, unmoved);
}

}  // namespace

Value elementwise(const Function& function, Values inputs) {
  const Type type = inputs[0]->element();
  for (const Value input : inputs) require_same_type(inputs[0], input);
  const auto result_for = [&](Type operand) { return function.gives_bool ? Type::kBool : operand; };
  const auto has_kernel = [&](Type operand) {
    return has_kernel_for<fb::Elementwise>({{operand}, result_for(operand)}, function.name);
  };
  if (element_bytes(type) < 4 && !has_kernel(type) &&
      has_kernel(is_float(type) ? Type::kFloat32 : Type::kInt32)) {
    for (Value& input : inputs) input = widened(input);
    return cast(elementwise(function, std::move(inputs)), result_for(type));
  }
  return apply_function(function, std::move(inputs), result_for(type));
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
  return apply_function(fn::kSelect, {condition, if_true, if_false}, type);
}

Value cast(Value x, Type type) {
  const Type from = x->element();
  if (from == type) return x;
  const bool is_reversible = x->is(fn::kReversibleCast) ||
                             (x->is(fn::kCast) && from == Type::kInt64 && type == Type::kInt32);
  if (is_reversible && x->inputs[0]->element() == type) return x->inputs[0];
  if (std::minmax({from, type}) == std::minmax({Type::kInt32, Type::kUint32}))
    return bit_cast(x, type);
  const auto is_direct = [](Type a, Type b) {
    return has_kernel_for<fb::Elementwise>({{a}, b}, fn::kCast.name);
  };
  // Float16 casts directly only to and from float32, so other casts go through float32.
  const bool is_half = from == Type::kFloat16 || type == Type::kFloat16;
  const Type between = is_half ? Type::kFloat32 : Type::kInt32;
  if (!is_direct(from, type) && (is_half || (is_direct(from, between) && is_direct(between, type))))
    return cast(cast(x, between), type);
  // The remaining types have no cast kernel, but exporters write constants in them, so those
  // constants are converted here.
  if (!is_direct(from, type) && x->is_constant())
    return x->graph->add_constant(converted(x->tensor(), type));
  return apply_function(fn::kCast, {x}, type);
}

Value widen_weights(Value x) {
  note_narrow_weights(x);
  return cast(x, Type::kFloat32);
}

Value pretend_half(Value x) { return apply_function(fn::kReversibleCast, {x}, Type::kFloat16); }

Value whole_numbers_to_int32(Value x) {
  return apply_function(fn::kReversibleCast, {x}, Type::kInt32);
}

// A bit cast is a real step rather than a view, because passes assume that a view preserves the
// numeric values. It runs as a select with `x` in both branches, which just copies the bits.
Value bit_cast(Value x, Type type) {
  require(element_bytes(type) == element_bytes(x->element()) && type != Type::kBool &&
              type != Type::kFloat64,
          "it cannot read {} as {}", to_string(x->element()), to_string(type));
  return apply_function(fn::kBitCast, {scalar(*x->graph, Type::kBool, 1), x, x}, type);
}

Value quantize(Value x, Type type, const Quantization& quantization, const Function& rounding) {
  require(x->element() == Type::kFloat32, "it quantises {}, not float32", to_string(x->element()));
  const Value result = apply_function(rounding, with_parameters(x, quantization), type);
  require(result->shape() == x->shape(), "its scales do not fit the shape {}",
          to_string(x->shape()));
  return with_quantization(result, quantization);
}

Value quantize(Value x, Value scale, Value zero_point) {
  return apply_function(fn::kQuantizeEven, {x, scale, zero_point}, Type::kInt8);
}

Value dequantize(Value x, Value scale, Value zero_point) {
  note_narrow_weights(x);
  return apply_function(fn::kDequantize, {x, scale, zero_point}, Type::kFloat32);
}

Value dequantize(Value x) {
  note_narrow_weights(x);
  return apply_function(fn::kDequantize, with_parameters(x, quantization_of(x->type)),
                        Type::kFloat32);
}

Value widened(Value x) {
  if (element_bytes(x->element()) >= 4) return x;
  return cast(x, is_float(x->element()) ? Type::kFloat32 : Type::kInt32);
}

Attributes op::Elementwise::attributes() const { return {function}; }

bool op::Elementwise::has_valid_type(const Node& node) const {
  return node.shape() == broadcast_inputs(node) &&
         (selects(function) || has_kernel_for<fb::Elementwise>(Signature::of(node), function.name));
}

void op::Elementwise::lower(Lowering& to, const Node& node) const {
  const bool divides =
      function == fn::kDiv || function == fn::kRem || function == fn::kMod || function == fn::kPow;
  Step& step = add_broadcasting(to, node, elementwise_kernel(function, Signature::of(node)),
                                fb::ElementwiseT{}, function.precision);
  step.can_fail = divides && !is_float(node.element());
  step.edges = edges_of(node, function);
}

std::optional<InputAxes> op::Elementwise::parallel_axes(const ResultAxis& result) const {
  return result.broadcasting();
}

Value op::Elementwise::before_transpose(const Transposed& input) const {
  return input.rebuild_elementwise();
}

Value op::Elementwise::to_integer(const Node& node, const IntegerResult& result) const {
  if (function != fn::kAdd && function != fn::kSub && function != fn::kMul &&
      function != fn::kPrelu)
    return nullptr;
  const Value a = result.behind(node.inputs[0]);
  const Value b = result.behind(node.inputs[1]);
  if (a == nullptr || b == nullptr) {
    if (function != fn::kAdd) return nullptr;
    const Value first = biased_product(node, 0, result);
    return first != nullptr ? first : biased_product(node, 1, result);
  }
  const Scale second = scale_of(b->type);
  const float both = scale_of(a->type).scale * second.scale / result.output.scale;
  return integer_elementwise(
      a, b,
      {function, result.bounds,
       result.arithmetic(a, {result.ratio(a), result.ratio(b), both}, second.zero_point)});
}

bool op::Elementwise::note_use(const Node& /*node*/, std::size_t /*input*/,
                               InputUse& /*use*/) const {
  return function == fn::kCast;
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Elementwise& p) {
  const std::string_view function = request.entry.function;
  const bool is_remainder = function == fn::kRem.name || function == fn::kMod.name;
  if (request.takes(Type::kFloat32) ? is_remainder : function == fn::kPow.name) return std::nullopt;
  // The shader is specialised for one element type, `kType`. A cast also uses `kLastType` for its
  // result.
  const std::uint32_t result = code_of(request.entry.result.value_or(Type::kBool));
  const bool is_typed_by_result = function == fn::kSelect.name ||
                                  function == fn::kQuantizeEven.name ||
                                  function == fn::kQuantizeAway.name;
  const std::uint32_t type = is_typed_by_result ? result : request.type_of_input();
  return each_result(
      request, fmt::format("elementwise_{}", function),
      constants_of(span_of(p.axes())) +
          Constants{{"kType", type}, {"kLastType", function == fn::kCast.name ? result : type}},
      loop_of(64));
}

}  // namespace ingot::spirv
