// Imports the operators of dynamic quantisation: DynamicQuantizeLinear, which computes its scale at
// run time, and MatMulInteger and ConvInteger, which return raw int32 accumulators.
#include "compiler/import/onnx/images.h"
#include "compiler/import/onnx/patches.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

// An int8 operand together with its int8 zero points, which broadcast to the shape of `elements`.
struct Offset {
  Value elements;
  Value zero_points;
};

// Returns the call's input `index` and its zero points, which are input `index` + 2, both as int8.
Offset operand(const Call& call, std::size_t index) {
  const Value x = call[index];
  const Value zero_points = call.optional(index + 2) != nullptr ? call[index + 2] : scalar(x, 0);
  require(zero_points->element() == x->element(), "a zero point differs in type from its tensor");
  return {as_signed(x), as_signed(zero_points)};
}

// Multiplies two matrices after subtracting their zero points p and q, using the identity (a - p)(b
// - q) = ab - sum(a) * q - p * sum(b - q), where each sum runs along the inner axis.
Value offset_product(const Offset& a, const Offset& b) {
  require(a.elements->rank() >= 2 && b.elements->rank() >= 2, "its operands must be matrices");
  Value product = wide_matmul(a.elements, b.elements);
  const Shape shape = product->shape();
  const Value p = cast(a.zero_points, Type::kInt32);
  const Value q = cast(b.zero_points, Type::kInt32);
  if (uniform_value(q) != 0) {
    const Value sums = reduce(fn::kSum, cast(a.elements, Type::kInt32), {-1}, true);
    product = subtract(product, multiply(sums, q));
  }
  if (uniform_value(p) != 0) {
    const Value sums = reduce(fn::kSum, subtract(cast(b.elements, Type::kInt32), q), {-2}, true);
    product = subtract(product, multiply(p, sums));
  }
  require(product->shape() == shape, "its zero points do not fit its operands");
  return product;
}

Outputs integer_matmul(Call& call) {
  Offset a = operand(call, 0);
  if (a.zero_points->rank() == 1) a.zero_points = unsqueeze(a.zero_points, {1});
  return offset_product(a, operand(call, 1));
}

// Imports ConvInteger as im2col and a matmul. All the patches are in memory at once, so this needs
// far more memory than QLinearConv.
Outputs integer_convolution(Call& call) {
  const Offset x = operand(call, 0);
  const Offset w = operand(call, 1);
  const Value image = channels_last(x.elements);
  const Window window = convolution_window(call, call[0], call[1]);
  const Shape& s = image->shape();
  const std::int64_t groups = call.integer("group", 1);
  const std::int64_t outputs = call[1]->shape()[0];
  const std::int64_t depth = call[1]->shape()[1];
  require(groups >= 1 && groups <= s[3] && groups * depth == s[3] && outputs % groups == 0,
          "its weights {} do not fit {} channels in {} groups", to_string(call[1]->shape()), s[3],
          groups);

  const Value zero_point = reshape(x.zero_points, {});
  const Value pixels = concat(
      {reshape(image, {s[0], s[1] * s[2], s[3]}), broadcast_to(zero_point, {s[0], 1, s[3]})}, 1);
  const Shape stops = output_extents(window, {s[1], s[2]});
  const std::vector<std::int32_t> table = tap_positions(window, {s[1], s[2]}, stops);
  const std::int64_t taps = window[0].taps * window[1].taps;
  const Value picked =
      gather(pixels, call.graph().add_constant(Tensor::of({std::ssize(table)}, table)), 1);
  const Value patches =
      reshape(transpose(reshape(picked, {s[0], -1, taps, groups, depth}), AxisList{0, 3, 1, 2, 4}),
              {s[0], groups, -1, taps * depth});
  const Value weights =
      swap_last_axes(reshape(channels_last(w.elements), {groups, outputs / groups, taps * depth}));
  const Value weight_zeros = w.zero_points->count() == 1 ? reshape(w.zero_points, {})
                                                         : reshape(w.zero_points, {groups, 1, -1});
  const Value sums = offset_product({patches, zero_point}, {weights, weight_zeros});
  return channels_first(
      reshape(transpose(sums, AxisList{0, 2, 1, 3}), {s[0], stops[0], stops[1], outputs}),
      call[0]->rank());
}

Outputs dynamic_quantization(Call& call) {
  const Value x = call[0];
  require(x->element() == Type::kFloat32, "it quantises {}, not float32", to_string(x->element()));
  const AxisList axes = all_axes(x->rank());
  const Value low = clamp(reduce(fn::kMin, x, axes, false), {.max = 0});
  const Value span = subtract(clamp(reduce(fn::kMax, x, axes, false), {.min = 0}), low);
  const Value is_flat = elementwise(fn::kEqual, {span, scalar(x, 0)});
  const Value step = divide(span, scalar(x, 255));
  const Value scale = select(is_flat, scalar(x, 1), step);
  const auto steps = [&](Value real) { return elementwise(fn::kRound, {divide(real, scale)}); };
  const Value zero_point = clamp(steps(negate(low)), {0, 255});
  const Value result = clamp(add(steps(x), zero_point), {0, 255});
  return Values{cast(result, Type::kUint8), scale, cast(zero_point, Type::kUint8)};
}

constexpr Operator kIntegerOperators[] = {
    {"ConvInteger", integer_convolution, "1-D and 2-D; holds all of its patches in RAM"},
    {"DynamicQuantizeLinear", dynamic_quantization},
    {"MatMulInteger", integer_matmul, "no vectors"},
};

}  // namespace

std::span<const Operator> integer_operators() { return kIntegerOperators; }

}  // namespace ingot::onnx
