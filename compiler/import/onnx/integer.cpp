// Imports the operators of dynamic quantisation: DynamicQuantizeLinear, which computes its scale at
// run time, MatMulInteger and ConvInteger, which return raw int32 accumulators, and the operators
// into which ONNX Runtime fuses them.
#include "compiler/import/onnx/integer.h"

#include "compiler/import/onnx/images.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

// An int8 operand together with its int8 zero points, which broadcast to the shape of `elements`.
struct Offset {
  Value elements;
  Value zero_points;
};

Offset with_zero_points(Value x, Value zero_points) {
  if (zero_points == nullptr) zero_points = scalar(x, 0);
  require(zero_points->element() == x->element(), "a zero point differs in type from its tensor");
  return {as_signed(x),
          as_signed(zero_points->count() == 1 ? reshape(zero_points, {}) : zero_points)};
}

// Multiplies two matrices after subtracting their zero points p and q. The kernel subtracts a zero
// point that is one constant. Any other follows from (a - p)(b - q) = ab - p * sum(b) - q * sum(a -
// p), where each sum runs along the inner axis.
Value offset_product(const Offset& a, const Offset& b) {
  require(a.elements->rank() >= 2 && b.elements->rank() >= 2, "its operands must be matrices");
  const std::optional<double> fixed_p = uniform_value(a.zero_points);
  const std::optional<double> fixed_q = uniform_value(b.zero_points);
  const auto p = static_cast<std::int32_t>(fixed_p.value_or(0));
  const auto q = static_cast<std::int32_t>(fixed_q.value_or(0));
  const auto product = [](Value left, std::int32_t left_zero, Value right, std::int32_t right_zero,
                          Value bias = nullptr) {
    return matmul(left, right, bias, {.integer = IntegerArithmetic{left_zero, right_zero}});
  };
  const Value ones = broadcast_to(scalar(a.elements, 1), {1, a.elements->shape().back()});
  const auto less_p = [&](Value right, std::int32_t right_zero) {
    if (fixed_p) return product(a.elements, p, right, right_zero);
    const Value term =
        multiply(cast(a.zero_points, Type::kInt32), negate(product(ones, 0, right, right_zero)));
    if (a.zero_points->count() == 1 && term->count() == right->shape().back())
      return product(a.elements, 0, right, right_zero, term);
    return add(product(a.elements, 0, right, right_zero), term);
  };
  Value sums = less_p(b.elements, q);
  if (!fixed_q)
    sums = subtract(sums,
                    multiply(less_p(swap_last_axes(ones), 0), cast(b.zero_points, Type::kInt32)));
  const Shape shape =
      broadcast_shapes(extents_between(a.elements->shape(), 0, a.elements->rank() - 2),
                       extents_between(b.elements->shape(), 0, b.elements->rank() - 2));
  require(sums->count() == count_elements(shape) * a.elements->shape()[a.elements->rank() - 2] *
                               b.elements->shape().back(),
          "its zero points do not fit its operands");
  return sums;
}

Outputs integer_matmul(Call& call) {
  Offset a = with_zero_points(call[0], call.optional(2));
  if (a.zero_points->rank() == 1) a.zero_points = unsqueeze(a.zero_points, {1});
  return offset_product(a, with_zero_points(call[1], call.optional(3)));
}

// Returns the sums of a convolution as products of its patches, as [batch, groups, pixels,
// outputs]. The patches of a large window would take many times the RAM of the image, so such a
// window is cut into parts.
Value convolve_by_patches(const Offset& x, const Offset& w, const Window& window,
                          std::int64_t groups) {
  constexpr std::int64_t kMostBytesForEachChannel = 12;
  const Value padded = pad(x.elements, {0, window[0].before, window[1].before, 0},
                           {0, window[0].after, window[1].after, 0}, x.zero_points);
  const Shape& s = x.elements->shape();
  const std::int64_t outputs = w.elements->shape()[0];
  const std::int64_t most_taps = kMostBytesForEachChannel * std::max(s[3], outputs) / s[3];
  const std::int64_t columns = std::min(window[1].taps, most_taps);
  const std::array part_taps{most_taps / columns, columns};
  const Value zero_points =
      w.zero_points->rank() == 0 ? w.zero_points : reshape(w.zero_points, {groups, 1, -1});
  Value total = nullptr;
  for (std::int64_t row = 0; row < window[0].taps; row += part_taps[0]) {
    for (std::int64_t column = 0; column < window[1].taps; column += part_taps[1]) {
      Value image = padded;
      Value weights = w.elements;
      Window part;
      for (const std::size_t axis : {0U, 1U}) {
        const Sweep& sweep = window.at(axis);
        const std::int64_t first = axis == 0 ? row : column;
        part.at(axis) = {std::min(part_taps.at(axis), sweep.taps - first), sweep.stride,
                         sweep.dilation};
        const std::int64_t reach =
            (count_outputs(sweep, s[axis + 1]) - 1) * sweep.stride + part.at(axis).span();
        image = slice(image, axis + 1, first * sweep.dilation, reach);
        weights = slice(weights, axis + 1, first, part.at(axis).taps);
      }
      const Value filters = swap_last_axes(reshape(weights, {groups, outputs / groups, -1}));
      const Value sums =
          offset_product({patches_of(image, part, groups), x.zero_points}, {filters, zero_points});
      total = total != nullptr ? add(total, sums) : sums;
    }
  }
  return total;
}

Outputs integer_convolution(Call& call) {
  require(call[0]->rank() != 5, "it is not supported on 3-D images");
  const Offset x = with_zero_points(channels_last(call[0]), call.optional(2));
  const Offset w = with_zero_points(channels_last(call[1]), call.optional(3));
  const Window window = plane_of(convolution_window(call, call[0], call[1]));
  check_image(x.elements);
  check_image(w.elements);
  const Shape& s = x.elements->shape();
  const std::int64_t groups = call.integer("group", 1);
  const std::int64_t outputs = call[1]->shape()[0];
  const std::int64_t depth = call[1]->shape()[1];
  require(groups >= 1 && groups <= s[3] && groups * depth == s[3] && outputs % groups == 0,
          "its weights {} do not fit {} channels in {} groups", to_string(call[1]->shape()), s[3],
          groups);
  require(x.zero_points->rank() == 0, "its image has more than one zero point");

  // A depthwise filter sums so few terms that float32 holds every sum exactly.
  constexpr std::int64_t kMostExactTaps = (1 << 24) / (255 * 255);
  if (depth == 1 && groups > 1 && w.elements->is_constant() &&
      window[0].taps * window[1].taps <= kMostExactTaps) {
    const Value one = scalar(call.graph(), Type::kFloat32, 1);
    const Value image = dequantize(x.elements, one, cast(x.zero_points, Type::kInt32));
    const Value filters =
        dequantize(w.elements, one, reshape(cast(w.zero_points, Type::kInt32), {-1, 1, 1, 1}));
    return whole_numbers_to_int32(
        channels_first(convolve(image, filters, nullptr, {window, groups}), call[0]->rank()));
  }
  const Value sums = transpose(convolve_by_patches(x, w, window, groups), AxisOrder{0, 2, 1, 3});
  return channels_first(reshape(sums, {s[0], count_outputs(window[0], s[1]), -1, outputs}),
                        call[0]->rank());
}

// Returns the uint8 elements, the scale and the zero point that cover the range of `x` and zero.
std::array<Value, 3> quantize_dynamically(Value x) {
  require(x->element() == Type::kFloat32, "it quantises {}, not float32", to_string(x->element()));
  const AxisList axes = all_axes(x->rank());
  const Value low = clamp(reduce(fn::kMin, x, axes, false), {.max = 0});
  const Value span = subtract(clamp(reduce(fn::kMax, x, axes, false), {.min = 0}), low);
  const Value is_flat = elementwise(fn::kEqual, {span, scalar(x, 0)});
  const Value scale = select(is_flat, scalar(x, 1), divide(span, scalar(x, 255)));
  const Value zero_point = quantize(negate(low), scale, scalar(*x->graph, Type::kInt32, INT8_MIN));
  return {as_unsigned(quantize(x, scale, cast(zero_point, Type::kInt32))), scale,
          as_unsigned(zero_point)};
}

Outputs dynamic_quantization(Call& call) {
  const std::array<Value, 3> parts = quantize_dynamically(call[0]);
  return Values(parts.begin(), parts.end());
}

Outputs dynamic_matmul(Call& call) {
  return scaled_product(quantize_dynamically(call[0]), {call[1], call[2], call.optional(3)},
                        call.optional(4));
}

Outputs matmul_to_float(Call& call) {
  return scaled_product({call[0], call[2], call.optional(4)}, {call[1], call[3], call.optional(5)},
                        call.optional(6));
}

// Imports DynamicQuantizeLSTM as a float32 LSTM. Its weights are transposed, with a scale and a
// zero point for each direction, or for each direction and column.
Outputs dynamic_lstm(Call& call) {
  Values inputs;
  for (std::size_t i = 0; i < 8; ++i) inputs.push_back(call.optional(i));
  for (const std::size_t i : {1U, 2U}) {
    require(call[i]->rank() == 3, "its weights {} do not have three axes",
            to_string(call[i]->shape()));
    const Shape each{call[i]->shape()[0], 1, -1};
    const Value zero_points = cast(reshape(call[7 + 2 * i], each), Type::kInt32);
    inputs[i] = swap_last_axes(dequantize(call[i], reshape(call[6 + 2 * i], each), zero_points));
  }
  call.graph().stored_weights().quantizes_inputs = true;
  return call.as("LSTM", inputs);
}

constexpr Operator kIntegerOperators[] = {
    {"ConvInteger", integer_convolution, "1-D and 2-D; a depthwise filter is computed in float32"},
    {"DynamicQuantizeLinear", dynamic_quantization},
    {"MatMulInteger", integer_matmul, "no vectors"},
    {"com.microsoft.DynamicQuantizeLSTM", dynamic_lstm, "its gates are computed in float32"},
    {"com.microsoft.DynamicQuantizeMatMul", dynamic_matmul, "no vectors"},
    {"com.microsoft.MatMulIntegerToFloat", matmul_to_float, "no vectors"},
};

}  // namespace

Value scaled_product(const std::array<Value, 3>& a, const std::array<Value, 3>& b, Value bias) {
  const Value sums = offset_product(with_zero_points(a[0], a[2]), with_zero_points(b[0], b[2]));
  const Value product = multiply(cast(sums, Type::kFloat32), multiply(a[1], b[1]));
  return bias != nullptr ? add(product, bias) : product;
}

std::span<const Operator> integer_operators() { return kIntegerOperators; }

}  // namespace ingot::onnx
