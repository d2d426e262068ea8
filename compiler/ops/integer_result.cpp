// Finds the int8 tensors behind dequantised values, and derives the scales, bounds and bias of an
// integer operation.
#include "compiler/ops/integer_result.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "compiler/ir/constants.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/dequantize.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/int16_maps.h"
#include "compiler/ops/lookup.h"
#include "compiler/ops/tabulate.h"
#include "compiler/program/wide_requantization.h"

namespace ingot {
namespace {

// Returns the `weights` of the int16 product `real`, with `zero_point` subtracted and then cleared
// if their type holds the differences. Returns null unless they are one constant matrix, or if a
// zero point remains for int16 weights.
Value symmetric_weights(const Node& real, Value weights, std::int32_t& zero_point) {
  const bool is_batch = real.op->weight_channel_axis() != 4 && weights->rank() > 2;
  if (!weights->is_constant() || is_batch) return nullptr;
  if (zero_point == 0) return weights;
  const Value wide = cast(weights, Type::kInt32);
  const Value exact = subtract(wide, scalar(wide, zero_point));
  const Value held = cast(exact, weights->element());
  if (*cast(held, Type::kInt32)->data != *exact->data)
    return weights->element() == Type::kInt8 ? weights : nullptr;
  zero_point = 0;
  return held;
}

}  // namespace

Value int8_behind(Value real) { return IntegerResult{}.behind(real); }

std::vector<double> real_numbers_of(Value real) {
  const Value x = real->is<op::Dequantize>() ? real->inputs[0] : real;
  if (!x->is_constant()) return {};
  std::vector<double> numbers = x->tensor().numbers();
  if (x == real) return numbers;
  const Quantization& q = quantization_of(x->type);
  const auto inner = static_cast<std::size_t>(
      q.is_per_tensor() ? 1 : count_between(x->shape(), q.axis + 1, x->rank()));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t at = i / inner % q.scales.size();
    numbers[i] = (numbers[i] - q.zero_points[at]) * q.scales[at];
  }
  return numbers;
}

IntegerResult IntegerResult::within(Activation real) const {
  const auto quantized = [&](float bound) {
    return std::clamp(std::rint(bound / output.scale) + static_cast<float>(output.zero_point),
                      bounds.min, bounds.max);
  };
  return {output, {quantized(real.min), quantized(real.max)}, {}, type};
}

Value IntegerResult::behind(Value real) const {
  const Value x = real->is<op::Dequantize>() ? real->inputs[0] : nullptr;
  return x != nullptr && x->element() == type && quantization_of(x->type).is_per_tensor() ? x
                                                                                          : nullptr;
}

Value IntegerResult::weights_behind(Value real) const {
  const Value x = real->is<op::Dequantize>() ? real->inputs[0] : nullptr;
  return x != nullptr && (x->element() == type || x->element() == Type::kInt8) ? x : nullptr;
}

Value IntegerResult::requantized(Value real) const {
  if (type == Type::kInt8) return tabulate(real, output, bounds);
  const Value x = real->inputs[0];
  const Scale in = scale_of(x->type);
  if (in.scale == output.scale && in.zero_point == output.zero_point) return clamped(x);
  constexpr auto kRounding = IntegerArithmetic::Rounding::kHalfEven;
  const FixedPoint factor = wide_factor(double{in.scale} / output.scale, kRounding, 0x1p16);
  return rescale(x, type, {in.zero_point, output.zero_point, factor, factor, kRounding, bounds});
}

Value IntegerResult::clamped(Value x) const {
  if (type == Type::kInt16)
    return bounds == Activation{INT16_MIN, INT16_MAX} ? x : rescale(x, type, {.bounds = bounds});
  return look_up(x, Type::kInt8, [&](std::int32_t q) {
    return std::llround(std::clamp(static_cast<float>(q), bounds.min, bounds.max));
  });
}

IntegerArithmetic IntegerResult::arithmetic(Value x, std::vector<double> scales,
                                            std::int32_t weight_zero_point) const {
  return {scale_of(x->type).zero_point, weight_zero_point, output.zero_point, std::move(scales),
          IntegerArithmetic::Rounding::kHalfEven};
}

std::optional<IntegerArithmetic> IntegerResult::product_arithmetic(const Node& real,
                                                                   Values& inputs) const {
  const Value x = behind(real.inputs[0]);
  Value weights = weights_behind(real.inputs[1]);
  if (x == nullptr || weights == nullptr) return std::nullopt;
  const Quantization& w = quantization_of(weights->type);
  if ((!w.is_per_tensor() &&
       w.axis != weights->rank() - real.op->weight_channel_axis().value_or(0)) ||
      std::ranges::count(w.zero_points, w.zero_points[0]) != std::ssize(w.zero_points))
    return std::nullopt;
  std::int32_t weight_zero_point = w.zero_points[0];
  if (type == Type::kInt16) {
    weights = symmetric_weights(real, weights, weight_zero_point);
    if (weights == nullptr) return std::nullopt;
  }
  std::vector<double> bias = addend;
  if (real.inputs.size() > 2) {
    const std::vector<double> own = real_numbers_of(real.inputs[2]);
    if (own.empty()) return std::nullopt;
    bias.resize(own.size());
    std::ranges::transform(bias, own, bias.begin(), std::plus());
  }

  // `units` holds, for each channel, the real value that 1 in the int32 accumulator represents.
  std::vector<double> units;
  std::vector<double> scales;
  for (const float scale : w.scales) {
    const float unit = scale_of(x->type).scale * scale;
    units.push_back(unit);
    scales.push_back(unit / output.scale);
  }
  for (std::size_t i = 0; i < bias.size(); ++i) {
    const double exact = bias[i] / units[i % units.size()];
    bias[i] = std::rint(exact);
    const bool could_overflow = !(std::abs(exact) < (type == Type::kInt16 ? 0x1p40 : 0x1p30));
    const double steps_lost = std::abs(bias[i] - exact) * scales[i % scales.size()];
    if (could_overflow || steps_lost > 0.25) return std::nullopt;
  }
  inputs = {x, weights};
  if (!bias.empty())
    inputs.push_back(real.graph->add_constant(Tensor::from_numbers(
        type == Type::kInt16 ? Type::kInt64 : Type::kInt32, {std::ssize(bias)}, bias)));
  return arithmetic(x, std::move(scales), weight_zero_point);
}

}  // namespace ingot
