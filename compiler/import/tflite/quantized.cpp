// Derives the requantisation factors, zero points and clamping bounds of quantised TFLite
// operators.
#include "compiler/import/tflite/quantized.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/elementwise/quantized.h"
#include "kernels/int16/loops.h"

namespace ingot::tflite {

Value unquantized(Value x) {
  require(!x->type.quantization, "it is not supported on quantised {}", to_string(x->element()));
  return x;
}

Value zero_of(Graph& graph, const TensorType& type) {
  return scalar(graph, type.element, type.quantization ? scale_of(type).zero_point : 0);
}

float symmetric_scale(Value x) {
  const Scale q = scale_of(x->type);
  require(q.zero_point == 0, "its {} tensor of shape {} must have the zero point 0, not {}",
          to_string(x->element()), to_string(x->shape()), q.zero_point);
  return q.scale;
}

Value weights_for(const Call& call, std::size_t index, Type type) {
  const Value weights = call.declared(index);
  const std::optional<Quantization>& quantization = weights->type.quantization;
  if (type != Type::kFloat32 || !quantization) return call[index];
  call.graph().stored_weights().quantizes_inputs = true;
  // Old converters labelled the symmetric int8 weights of a float layer as uint8, so uint8 weights
  // whose zero points are all 0 are reinterpreted as int8.
  const bool is_symmetric =
      std::ranges::count(quantization->zero_points, 0) == std::ssize(quantization->zero_points);
  if (weights->element() != Type::kUint8 || !is_symmetric) return dequantize(call[index]);
  return dequantize(with_quantization(bit_cast(weights, Type::kInt8), quantization));
}

Activation in_units_of(const TensorType& output, Activation bounds) {
  if (!output.quantization) return bounds;
  const Scale q = scale_of(output);
  const auto quantized = [&](float bound) {
    return static_cast<float>(q.zero_point) + std::round(bound / q.scale);
  };
  return {quantized(bounds.min), quantized(bounds.max)};
}

Activation bounds_of(FusedActivation activation, const TensorType& output) {
  switch (activation) {
    case FusedActivation::NONE: return {};
    case FusedActivation::RELU: return in_units_of(output, {.min = 0});
    case FusedActivation::RELU6: return in_units_of(output, {0, 6});
    case FusedActivation::RELU_N1_TO_1: return in_units_of(output, {-1, 1});
    default: fail("the fused activation {} is not supported", EnumNameFusedActivation(activation));
  }
}

Value activate(const Call& call, Value x, FusedActivation activation) {
  return clamp(x, bounds_of(activation, call.output()));
}

IntegerArithmetic integer_product(const TensorType& input, const TensorType& weights,
                                  const TensorType& output, std::size_t channel_axis,
                                  bool multiplies_in_float) {
  const Quantization& w = quantization_of(weights);
  require(w.is_per_tensor() || w.axis == channel_axis,
          "its weights have scales along axis {}, not along their output channels", w.axis);
  require(std::ranges::count(w.zero_points, w.zero_points[0]) == std::ssize(w.zero_points),
          "its weights' zero points differ between channels");
  const Scale in = scale_of(input);
  const Scale out = scale_of(output);
  IntegerArithmetic product{in.zero_point, w.zero_points[0], out.zero_point};
  for (const float scale : w.scales) {
    const double both = multiplies_in_float && w.is_per_tensor() ? double{in.scale * scale}
                                                                 : double{in.scale} * scale;
    product.scales.push_back(both / out.scale);
  }
  return product;
}

IntegerArithmetic::Rounding rounding_of(Value x, Value bias) {
  const bool has_wide_sums =
      x->element() == Type::kInt16 && (bias == nullptr || bias->element() == Type::kInt64);
  return has_wide_sums ? IntegerArithmetic::Rounding::kOnce : IntegerArithmetic::Rounding::kTwice;
}

Value integer_sums(Value x, Value weights, Value bias) {
  return wide_matmul(x, weights, bias_for_zero_point(weights, scale_of(x->type).zero_point, bias),
                     true);
}

Value bias_for_zero_point(Value weights, std::int32_t zero_point, Value bias) {
  if (zero_point == 0) return bias;
  const Value sums = reduce(fn::kSum, cast(weights, Type::kInt32), {1}, false);
  const Value offsets = multiply(sums, scalar(sums, -zero_point));
  return bias != nullptr ? add(bias, offsets) : offsets;
}

// Follows TensorFlow Lite Micro, the only runtime with these quantised operators. It gives the
// total 19 fraction bits before requantising, so the result is rounded only once. Fewer bits are
// used here if the total could overflow.
Value total_in_output(const Call& call, Value total, std::int64_t terms) {
  require_int8(call[0]);
  const int bits = std::min(19, std::countl_zero(static_cast<std::uint64_t>(255 * terms)) - 33);
  require(bits >= 0, "its sums of {} terms may overflow", terms);
  const double factor = double{scale_of(call[0]->type).scale} / scale_of(call.output()).scale;
  require(std::ldexp(factor, -bits) < 1, "its output's scale is too small for its input's");
  return requantize(multiply(total, scalar(total, 1 << bits)), std::ldexp(factor, -bits),
                    call.output());
}

Value integer_binary(const Call& call, const Function& function, Activation bounds) {
  const Scale a = scale_of(call[0]->type);
  const Scale b = scale_of(call[1]->type);
  const Scale out = scale_of(call.output());
  const bool is_int16 = call[0]->element() == Type::kInt16;
  require(!is_int16 || (a.zero_point == 0 && b.zero_point == 0),
          "its int16 inputs must have the zero point 0");
  const int square_bits = is_int16 ? 0 : kernels::elementwise::kSquareHeadroomBits;
  const int sum_bits =
      is_int16 ? kernels::int16::kHeadroomBits : kernels::elementwise::kSumHeadroomBits;
  std::vector<double> factors{a.scale / out.scale, 0, a.scale * b.scale / out.scale};
  const double common = 2 * std::max(a.scale, b.scale);
  if (function == fn::kDiv) factors[2] = a.scale / (b.scale * out.scale);
  if (function == fn::kSquaredDifference) {
    factors = {a.scale / common, b.scale / common,
               std::ldexp(common * common, -2 * square_bits) / out.scale};
    require(is_int16 || factors[2] < 1, "its output's scale is too small for its inputs'");
  }
  if (function == fn::kAdd || function == fn::kSub) {
    factors = {a.scale / common, b.scale / common, std::ldexp(common, -sum_bits) / out.scale};
    require(factors[2] < 0.5, "its output's scale is too small for its inputs'");
  }
  // The slopes of an int16 PRELU are int8.
  const Value second = is_int16 && function == fn::kPrelu ? cast(call[1], Type::kInt16) : call[1];
  return integer_elementwise(
      call[0], second, {function, bounds, {a.zero_point, b.zero_point, out.zero_point, factors}});
}

}  // namespace ingot::tflite
