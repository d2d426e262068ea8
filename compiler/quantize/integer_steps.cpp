// Derives the factors, biases and tables of integer nodes.
#include "compiler/quantize/integer_steps.h"

#include <algorithm>
#include <cmath>

#include "compiler/import/tflite/int16.h"
#include "compiler/ops/ops.h"
#include "compiler/program/wide_requantization.h"
#include "kernels/elementwise/quantized_functions.h"
#include "kernels/int16/curves.h"
#include "kernels/int16/loops.h"

namespace ingot::quant {
namespace {

using Rounding = IntegerArithmetic::Rounding;

Value labelled(Value x, const Format& format) {
  return x != nullptr ? with_quantization(x, format.for_shape({}).quantization) : nullptr;
}
Value labelled(Value x, const IntegerResult& result) {
  return labelled(x, Format{result.type, result.output});
}

std::int32_t step_for(float real, const Format& format) {
  const float steps = std::isnan(real) ? 0 : std::rint(real / format.scale.scale);
  return bound_in(format.type, steps + static_cast<float>(format.scale.zero_point));
}

Rounding fastest_for_products(Type type) {
  return type == Type::kInt8 ? Rounding::kTwice : Rounding::kHalfEven;
}

Value add_binary(const Function& function, Value a, Value b, const IntegerResult& result) {
  const Scale first = scale_of(a->type), second = scale_of(b->type);
  const double out = result.output.scale;
  IntegerArithmetic integer{
      first.zero_point,
      second.zero_point,
      result.output.zero_point,
      {first.scale / out, second.scale / out, first.scale / out * second.scale}};
  const bool is_wide = result.type == Type::kInt16;
  const double common = 2 * std::max(first.scale, second.scale);
  const double last = std::ldexp(common / out, is_wide ? -kernels::int16::kHeadroomBits
                                                       : -kernels::elementwise::kSumHeadroomBits);
  // Rounding twice is faster, but with a large factor it could overflow.
  if (function != fn::kAdd && function != fn::kSub) {
    integer.scales[1] = 0;
    if (function == fn::kMul) integer.scales[0] = 0;
    if (integer.scales[0] >= 1 << 14 || integer.scales[2] >= (is_wide ? 1 : 1 << 14))
      integer.rounding = Rounding::kHalfEven;
  } else if (last < 0.5) {
    integer.scales = {first.scale / common, second.scale / common, last};
  } else {
    integer.rounding = Rounding::kHalfEven;
  }
  if (std::ranges::max(integer.scales) >= 0x1p24) return nullptr;
  return integer_elementwise(a, b, {function, result.bounds, integer});
}

Value add_product(const op::Matmul& product, Value a, Value b, const IntegerResult& result) {
  const Scale first = scale_of(a->type), second = scale_of(b->type);
  const IntegerArithmetic integer{first.zero_point,
                                  second.zero_point,
                                  result.output.zero_point,
                                  {double{first.scale} * second.scale / result.output.scale},
                                  fastest_for_products(result.type)};
  return matmul(a, b, nullptr, {product.b_is_transposed, result.bounds, integer});
}

// Uses the integer form that the operation has for quantised ONNX models.
Value as_for_onnx(const Node& real, Value x, const IntegerResult& result) {
  const Node node{x->graph, 0, real.name, real.op, {mark_dequantized(x)}, real.type};
  return labelled(real.op->to_integer(node, result), result);
}

// A cell of an int16 table spans this many steps.
constexpr float kCell = 128;
constexpr float kMagnification = 32;

std::vector<float> points_from(std::int32_t first, std::size_t count, float apart) {
  std::vector<float> points(count);
  for (float& point : points) point = apart * static_cast<float>(first++);
  return points;
}

Value add_table(Value x, const Format& to, const Lens& curve) {
  // The kernel holds the difference of two neighbours in 16 bits.
  std::vector<std::int16_t> table;
  for (const float real :
       curve(points_from(-256, kernels::int16::kTableEntries, kCell * scale_of(x->type).scale))) {
    const std::int32_t step = step_for(real, to), before = table.empty() ? step : table.back();
    table.push_back(
        static_cast<std::int16_t>(std::clamp(step, before - INT16_MAX, before + INT16_MAX)));
  }
  return labelled(interpolate(x, Tensor::of({std::ssize(table)}, table), {fn::kTable}), to);
}

// Returns whether a table would miss the curve near zero by as much as int8 does. That holds for a
// logarithm or a reciprocal of values that span several orders of magnitude.
bool is_steep(const Lens& curve, float step, const Format& to) {
  const std::vector<float> results = curve(points_from(-8, 17, kCell / 2 * step));
  for (std::size_t middle = 1; middle < results.size(); middle += 2) {
    if (!std::isfinite(results[middle])) continue;
    const auto at = [&](std::size_t i) { return step_for(results[i], to); };
    if (std::abs(at(middle - 1) + at(middle + 1) - 2 * at(middle)) > 256) return true;
  }
  return false;
}

// If the float `x` is int16 values times a constant, as the features of `micro` are, returns those
// with that scale.
Value scaled_integers_in(Value x) {
  if (!x->is(fn::kMul) || x->element() != Type::kFloat32 || !x->inputs[0]->is(fn::kCast))
    return nullptr;
  const double factor = uniform_value(x->inputs[1]).value_or(0);
  Value inner = x->inputs[0]->inputs[0];
  if (inner->is(fn::kCast) && inner->element() == Type::kInt32) inner = inner->inputs[0];
  const bool is_such =
      factor > 0 && inner->has_type(Type::kInt16, x->shape()) && x->graph->allows_format(2);
  return is_such ? labelled(inner, Format{Type::kInt16, {static_cast<float>(factor), 0}}) : nullptr;
}

// Returns an int8 format with about the range of the int16 `wide`.
Format narrowed(Scale wide) { return {Type::kInt8, {wide.scale * 256, 0}}; }

}  // namespace

Value convert(Value x, const Format& to) {
  const Quantization quantization = Quantization::per_tensor(to.scale.scale, to.scale.zero_point);
  if (const Value integers = scaled_integers_in(x)) x = integers;
  if (x->element() == Type::kFloat32) return quantize(x, to.type, quantization, fn::kQuantizeEven);
  if (x->element() == to.type && x->type.quantization == quantization) return x;
  const Scale from = scale_of(x->type);
  if (x->element() == Type::kInt8 && to.type == Type::kInt8)
    return add_curve(x, to, std::identity());
  const double ratio = double{from.scale} / to.scale.scale;
  const Rounding rounding = ratio < 1 << 14 ? Rounding::kTwice : Rounding::kHalfEven;
  const FixedPoint factor = wide_factor(ratio, rounding, 0x1p16);
  return labelled(
      rescale(x, to.type, {from.zero_point, to.scale.zero_point, factor, factor, rounding}), to);
}

Value add_curve(Value x, const Format& to, const Lens& curve) {
  const Scale from = scale_of(x->type);
  if (x->element() == Type::kInt8 && to.type == Type::kInt8) {
    const std::vector<float> results =
        curve(points_from(INT8_MIN - from.zero_point, 256, from.scale));
    return labelled(look_up(x, Type::kInt8,
                            [&](std::int32_t q) {
                              return step_for(results[static_cast<std::size_t>(q - INT8_MIN)], to);
                            }),
                    to);
  }
  // The steps of a widened int8 fall on the entries of the table.
  if (x->element() == Type::kInt8)
    return add_table(convert(x, Format::of(x->type).widened()), to.widened(), curve);
  if (!is_steep(curve, from.scale, to.widened())) return add_table(x, to.widened(), curve);

  // The middle of the range gets a finer table, and the sum with one for the rest is the curve.
  const Format fine{Type::kInt16, {from.scale / kMagnification, 0}};
  const float edge = 32768 * fine.scale.scale;
  const Lens beyond = [&](const std::vector<float>& points) {
    std::vector<float> held = points, results = curve(points);
    for (float& point : held) point = std::clamp(point, -edge, edge);
    std::ranges::transform(results, curve(held), results.begin(), std::minus());
    return results;
  };
  const Value rest = add_table(x, {Type::kInt16, {2 * to.widened().scale.scale, 0}}, beyond);
  const IntegerResult result = result_in(to.widened(), {});
  return labelled(
      add_binary(fn::kAdd, add_table(convert(x, fine), to.widened(), curve), rest, result), result);
}

IntegerResult result_in(const Format& format, Activation bounds) {
  const Activation all = format.type == Type::kInt8 ? Activation{INT8_MIN, INT8_MAX}
                                                    : Activation{INT16_MIN, INT16_MAX};
  return IntegerResult{format.scale, all, {}, format.type}.within(bounds);
}

Value add_layer(const Layer& layer, Value x, Value codes, const RoundedWeights& rounded,
                const IntegerResult& result) {
  const Scale in = scale_of(x->type);
  IntegerArithmetic integer{
      in.zero_point, 0, result.output.zero_point, {}, fastest_for_products(result.type)};
  const double most = result.type == Type::kInt8 ? 0x1p30 : 0x1p46;
  std::vector<double> steps;
  for (std::size_t n = 0; const float bias : layer.bias()) {
    const double unit = double{in.scale} * rounded.scales[n];
    integer.scales.push_back(unit / result.output.scale);
    steps.push_back(
        std::clamp(std::rint((double{bias} + rounded.shifts[n++]) / unit), -most, most));
  }
  Graph& graph = *x->graph;
  const Value bias = graph.add_constant(Tensor::from_numbers(
      result.type == Type::kInt8 ? Type::kInt32 : Type::kInt64, {std::ssize(steps)}, steps));
  const auto add_as = [&](auto product) {
    product.integer = integer;
    product.activation = result.bounds;
    return labelled(graph.add(product, {x, codes, bias}, {result.type, layer.node->shape()}),
                    result);
  };
  return layer.node->is<op::Conv>() ? add_as(*layer.node->as<op::Conv>())
                                    : add_as(*layer.node->as<op::Matmul>());
}

Value add_arithmetic(const Node& real, const Values& operands, const IntegerResult& result) {
  if (const Function* function = real.op->elementwise_function())
    return labelled(add_binary(*function, operands[0], operands[1], result), result);
  if (const auto* product = real.as<op::Matmul>())
    return labelled(add_product(*product, operands[0], operands[1], result), result);
  const Value x = operands[0];
  if (result.type == Type::kInt8) return as_for_onnx(real, x, result);

  const auto* softmax = real.as<op::Softmax>();
  if (softmax != nullptr && real.shape()[softmax->axis] <= 1 << 16) {
    const Value lines = swap_last_axes(reshape(
        x, {count_between(real.shape(), 0, softmax->axis), real.shape()[softmax->axis], -1}));
    const Value turned = swap_last_axes(tflite::softmax_to_int16(lines, scale_of(x->type).scale));
    const Value shares =
        labelled(reshape(turned, real.shape()), Format{Type::kInt16, {0x1p-15F, 0}});
    return labelled(result.clamped(convert(shares, {result.type, result.output})), result);
  }
  const bool has_wide_form = softmax == nullptr && !real.is<op::Resize>();
  if (const Value made = has_wide_form ? as_for_onnx(real, x, result) : nullptr) return made;
  const Activation bounds{result.bounds.min * result.output.scale,
                          result.bounds.max * result.output.scale};
  return as_for_onnx(real, convert(x, narrowed(scale_of(x->type))),
                     result_in(narrowed(result.output), bounds));
}

}  // namespace ingot::quant
