// The builders, lowering and shader recipe of quantised elementwise arithmetic.
#include "compiler/ops/integer_elementwise.h"

#include <algorithm>
#include <array>
#include <optional>

#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/broadcast.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/int16_layers.h"
#include "compiler/ops/lookup.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/fixed_point.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/requantization.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/entry/entry.h"

namespace ingot {

Value integer_elementwise(Value a, Value b, op::IntegerElementwise options) {
  require_quantized(a);
  require(a->element() == b->element(), "its operands have different types, {} and {}",
          to_string(a->element()), to_string(b->element()));
  require(a->element() == Type::kInt8 || options.function != fn::kDiv,
          "it is not supported on quantised int16");
  return a->graph->add(std::move(options), {a, b},
                       {a->element(), broadcast_shapes(a->shape(), b->shape())});
}

Value subtract_zero_point(Value x) {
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

Attributes op::IntegerElementwise::attributes() const { return {function, activation, integer}; }

bool op::IntegerElementwise::has_valid_type(const Node& node) const {
  return node.has_type(node.inputs[0]->element(), broadcast_inputs(node));
}

void op::IntegerElementwise::lower(Lowering& to, const Node& node) const {
  if (node.element() == Type::kInt16) return lower_int16(to, node, *this);
  Factors factors = factors_of(integer);
  const fb::QuantizedElementwiseT params{
      .a_zero_point = static_cast<std::int8_t>(integer.input_zero_point),
      .b_zero_point = static_cast<std::int8_t>(integer.weight_zero_point),
      .multipliers = std::move(factors.multipliers),
      .shifts = std::move(factors.shifts),
      .requantization = requantization_of(integer, activation)};
  add_broadcasting(to, node, kernel_for<fb::QuantizedElementwise>(node, function.name), params,
                   Precision::kMoves);
}

std::optional<InputAxes> op::IntegerElementwise::parallel_axes(const ResultAxis& result) const {
  return result.broadcasting();
}

Value op::IntegerElementwise::before_transpose(const Transposed& input) const {
  return input.rebuild_elementwise();
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::QuantizedElementwise& p) {
  // The order of this list must match the values of `kFunction` in quantized.comp.
  constexpr std::array kFunctions{fn::kAdd, fn::kSub, fn::kMul, fn::kPrelu, fn::kSquaredDifference};
  const auto* function = std::ranges::find(kFunctions, request.entry.function, &Function::name);
  if (function == kFunctions.end()) return std::nullopt;
  const std::uint32_t count = count_positions(span_of(p.axes()));
  return Recipe{"quantized",
                constants_of(span_of(p.axes())) + constants_of(*p.requantization()) +
                    Constants{{"kFunction", function - kFunctions.begin()},
                              {"kCount", count},
                              {"kZeroPointOfA", p.a_zero_point()},
                              {"kZeroPointOfB", p.b_zero_point()},
                              {"kMultipliersAt", request.word_of(p.multipliers()->Data())},
                              {"kShiftsAt", request.word_of(p.shifts()->Data())}},
                words(request)};
}

}  // namespace ingot::spirv
