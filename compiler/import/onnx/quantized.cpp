// Imports QuantizeLinear, DequantizeLinear and the QLinear operators. Each QLinear operator is
// imported as dequantise, compute in float, quantise. One pass, `use_integer_kernels`, then finds
// the integer steps both in these operators and in models with explicit quantise nodes.
#include <algorithm>
#include <cmath>

#include "compiler/import/onnx/images.h"
#include "compiler/import/onnx/tensors.h"
#include "compiler/ops/ops.h"
#include "compiler/program/wide_requantization.h"

namespace ingot::onnx {
namespace {

// Reads quantisation parameters, with the scales from the call's input `first` and the optional
// zero points from input `first` + 1.
Quantization parameters_at(const Call& call, std::size_t first, std::size_t rank,
                           std::int64_t axis) {
  const Tensor scales = call.constant(first);
  require(scales.type == Type::kFloat32, "its scales are {}, not float32", to_string(scales.type));
  Quantization result{scales.to_vector<float>()};
  require(!result.scales.empty() && (result.is_per_tensor() || scales.shape.size() == 1),
          "scales of shape {} are not supported", to_string(scales.shape));
  for (const float scale : result.scales)
    require(std::isfinite(scale) && scale > 0, "it has the scale {}", scale);
  const Shape zero_points =
      call.optional(first + 1) != nullptr ? call.constant(first + 1).integers() : Shape{0};
  require(zero_points.size() == 1 || zero_points.size() == result.scales.size(),
          "it has {} scales and {} zero points", result.scales.size(), zero_points.size());
  for (std::size_t i = 0; i < result.scales.size(); ++i)
    result.zero_points.push_back(static_cast<std::int32_t>(zero_points[i % zero_points.size()]));
  if (!result.is_per_tensor()) result.axis = resolve_axis(axis, rank);
  return result;
}

Value dequantized(Value x, const Quantization& quantization) {
  return mark_dequantized(as_signed(with_quantization(x, quantization)));
}

// Returns the call's input `index`, dequantised with the scale and zero point in the next two
// inputs.
Value real_input(const Call& call, std::size_t index, std::int64_t axis = 1) {
  const Value zero_point = call.optional(index + 2);
  require(zero_point == nullptr || zero_point->element() == call[index]->element(),
          "a zero point differs in type from its tensor");
  return dequantized(call[index], parameters_at(call, index + 1, call[index]->rank(), axis));
}

// Quantises `x` with the scale in the call's input `first` and the zero point in the next input.
// The result has the zero point's element type, or `type` if the zero point is omitted.
Value quantized(const Call& call, Value x, std::size_t first, Type type, std::int64_t axis = 1) {
  if (call.optional(first + 1) != nullptr) type = call[first + 1]->element();
  const TensorType held =
      as_signed(TensorType{type, {}, parameters_at(call, first, x->rank(), axis)});
  const Value result = quantize(x, held.element, quantization_of(held), fn::kQuantizeEven);
  return type != held.element ? as_unsigned(result) : result;
}

Value quantized_like_input(const Call& call, Value x, std::size_t first) {
  return quantized(call, x, first, call[0]->element());
}

// Dequantises an int32 `bias`, which may be null. Its scales are the products of the scales in the
// call's inputs `input_scale` and `weight_scales`.
Value real_bias(const Call& call, Value bias, std::size_t input_scale, std::size_t weight_scales) {
  if (bias == nullptr) return nullptr;
  Quantization quantization{call.constant(weight_scales).to_vector<float>()};
  for (float& scale : quantization.scales) scale *= static_cast<float>(call.number(input_scale));
  quantization.zero_points.resize(quantization.scales.size());
  return dequantized(reshape(bias, {-1}), quantization);
}

// Quantisation parameters that a `Quantization` cannot hold, because they are per block or are
// computed at run time. The scales and zero points become float32 operands of ordinary arithmetic.
struct LooseScales {
  Value scales;
  Value zero_points;
};

std::optional<LooseScales> loose_scales(Call& call) {
  const std::int64_t block = call.integer("block_size", 0);
  if (block == 0 && call[1]->is_constant() &&
      (call.optional(2) == nullptr || call[2]->is_constant()))
    return std::nullopt;
  const std::int64_t given_axis = call.integer("axis", 1);
  const auto spread = [&](Value parameters) {
    if (parameters->count() == 1) return reshape(parameters, {});
    const std::size_t axis = resolve_axis(given_axis, call[0]->rank());
    Shape along(call[0]->rank() - axis, 1);
    along[0] = call[0]->shape()[axis];
    if (block <= 0) return reshape(parameters, along);
    const Value places = positions(call.graph(), along[0]);
    const Value blocks = divide(places, scalar(places, static_cast<double>(block)));
    return broadcast_to(gather(parameters, blocks, given_axis), call[0]->shape());
  };
  const Value scales = spread(call[1]);
  return LooseScales{scales, call.optional(2) != nullptr ? spread(cast(call[2], Type::kFloat32))
                                                         : scalar(scales, 0)};
}

Outputs quantize_linear(Call& call) {
  call.ignore("saturate");  // This attribute affects only 8-bit floats.
  const std::int64_t precision = call.integer("precision", 0);
  require(precision == 0 || type_from_code(precision) == Type::kFloat32 ||
              type_from_code(precision) == Type::kFloat16,
          "it divides in another precision than float32");
  const std::int64_t type = call.integer("output_dtype", 0);
  const Type result = call.optional(2) != nullptr ? call[2]->element()
                      : type != 0                 ? type_from_code(type)
                                                  : Type::kUint8;
  const std::optional<LooseScales> loose = loose_scales(call);
  if (!loose) return quantized(call, call[0], 1, result, call.integer("axis", 1));
  require(element_bytes(result) <= 2 && !is_float(result) && result != Type::kBool,
          "it quantises to {}", to_string(result));
  const Value steps = elementwise(fn::kRound, {divide(call[0], loose->scales)});
  const Activation range{static_cast<float>(bound_in(result, -0x1p16F)),
                         static_cast<float>(bound_in(result, 0x1p16F))};
  return cast(clamp(add(steps, loose->zero_points), range), result);
}

Outputs dequantize_linear(Call& call) {
  const std::int64_t type = call.integer("output_dtype", 0);
  require(
      type == 0 || type_from_code(type) == Type::kFloat32 || type_from_code(type) == Type::kFloat16,
      "its result is neither float32 nor float16");
  const std::optional<LooseScales> loose = loose_scales(call);
  if (call[0]->is_constant() && call[0]->rank() >= 2) {
    call.graph().stored_weights().blocks.insert(
        std::max<std::int64_t>(call.integer("block_size", 0), 0));
    call.graph().stored_weights().keeps_inputs_float = true;
  }
  const Value real =
      loose ? multiply(subtract(cast(call[0], Type::kFloat32), loose->zero_points), loose->scales)
            : real_input(call, 0, call.integer("axis", 1));
  return type != 0 && type_from_code(type) == Type::kFloat16 && !real->is_constant()
             ? pretend_half(real)
             : real;
}

// Applies `layer` to `x`, whose channels come last if the call has ONNX Runtime's attribute for
// that.
template <typename Layer>
Value in_either_layout(Call& call, Value x, Layer layer) {
  return call.flag("channels_last") ? move_channels_last(layer(move_channels_first(x))) : layer(x);
}

Outputs linear_conv(Call& call) {
  return in_either_layout(call, real_input(call, 0), [&](Value x) {
    const Value weights = real_input(call, 3, 0);
    return quantized_like_input(
        call, convolution(call, x, weights, real_bias(call, call.optional(8), 1, 4)), 6);
  });
}

Outputs linear_matmul(Call& call) {
  const Value a = real_input(call, 0, -2);
  return quantized_like_input(call, matmul(a, real_input(call, 3, -1)), 6);
}

Outputs quantized_gemm(Call& call) {
  require(call.real("alpha", 1) == 1, "an alpha other than 1 is not supported");
  const bool is_transposed = call.flag("transB");
  const Value a = call.flag("transA") ? swap_last_axes(real_input(call, 0)) : real_input(call, 0);
  const Value b = real_input(call, 3, is_transposed ? 0 : 1);
  const Value product =
      matmul(a, b, real_bias(call, call.optional(6), 1, 4), {.b_is_transposed = is_transposed});
  return call.optional(7) != nullptr ? quantized_like_input(call, product, 7) : product;
}

template <const Function& kFunction>
Outputs quantized_binary(Call& call) {
  const Value a = real_input(call, 0);
  return quantized_like_input(call, elementwise(kFunction, {a, real_input(call, 3)}), 6);
}

template <Value (*kFunction)(Call&, Value)>
Outputs quantized_unary(Call& call) {
  return quantized_like_input(call, kFunction(call, real_input(call, 0)), 3);
}

Value sigmoid(Call& /*call*/, Value x) { return elementwise(fn::kSigmoid, {x}); }

Value leaky_relu(Call& call, Value x) {
  return elementwise(fn::kPrelu, {x, scalar(x, call.real("alpha", 0.01F))});
}

template <bool kIsGlobal>
Outputs average_pool(Call& call) {
  return in_either_layout(call, real_input(call, 0), [&](Value x) {
    return quantized_like_input(
        call, kIsGlobal ? global_pooling(fn::kMean, x) : pooling(call, fn::kMean, x, true), 3);
  });
}

Outputs quantized_where(Call& call) {
  const Value if_true = real_input(call, 1);
  return quantized(call, select(call[0], if_true, real_input(call, 4)), 7, call[1]->element());
}

Value normalized(Call& call, Value x) {
  const std::size_t axis = resolve_axis(call.integer("axis", -1), x->rank());
  require(
      call.get<std::int64_t>("opset") >= 13 || count_between(x->shape(), axis + 1, x->rank()) == 1,
      "a softmax over several axes is not supported");
  return softmax(x, static_cast<std::int64_t>(axis));
}

Outputs quantized_concatenation(Call& call) {
  Values parts;
  for (std::size_t i = 2; call.optional(i) != nullptr; i += 3) parts.push_back(real_input(call, i));
  return quantized(call, concat(parts, call.get<std::int64_t>("axis")), 0, call[2]->element());
}

constexpr Operator kQuantizedOperators[] = {
    {"DequantizeLinear", dequantize_linear,
     "4-bit initialisers, 8 and 16 bits, and int32; scales in blocks or from a run are computed in "
     "float32"},
    {"QLinearConv", linear_conv},
    {"QLinearMatMul", linear_matmul},
    {"QuantizeLinear", quantize_linear, "8 and 16 bits; otherwise as DequantizeLinear"},
    {"com.microsoft.DequantizeLinear", dequantize_linear, "as DequantizeLinear"},
    {"com.microsoft.QGemm", quantized_gemm, "alpha is 1"},
    {"com.microsoft.QLinearAdd", quantized_binary<fn::kAdd>},
    {"com.microsoft.QLinearAveragePool", average_pool<false>},
    {"com.microsoft.QLinearConcat", quantized_concatenation},
    {"com.microsoft.QLinearConv", linear_conv},
    {"com.microsoft.QLinearGlobalAveragePool", average_pool<true>},
    {"com.microsoft.QLinearLeakyRelu", quantized_unary<leaky_relu>},
    {"com.microsoft.QLinearMul", quantized_binary<fn::kMul>},
    {"com.microsoft.QLinearSigmoid", quantized_unary<sigmoid>},
    {"com.microsoft.QLinearSoftmax", quantized_unary<normalized>, "one axis"},
    {"com.microsoft.QLinearWhere", quantized_where, "computed in float32"},
    {"com.microsoft.QuantizeLinear", quantize_linear, "as QuantizeLinear"},
};

}  // namespace

std::span<const Operator> quantized_operators() { return kQuantizedOperators; }

}  // namespace ingot::onnx
