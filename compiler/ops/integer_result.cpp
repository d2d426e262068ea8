// Finds the int8 tensors behind dequantised values, and derives the scales, bounds and bias of an
// integer operation.
#include "compiler/ops/integer_result.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "compiler/ir/shapes.h"
#include "compiler/ops/dequantize.h"
#include "compiler/ops/lookup.h"

namespace ingot {

Value int8_behind(Value real, bool is_weights) {
  if (!real->is<op::Dequantize>()) return nullptr;
  const Value x = real->inputs[0];
  return x->element() == Type::kInt8 && (is_weights || quantization_of(x->type).is_per_tensor())
             ? x
             : nullptr;
}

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
  return {output, {quantized(real.min), quantized(real.max)}};
}

Value IntegerResult::clamped(Value x) const {
  return look_up(x, Type::kInt8, [&](std::int32_t q) {
    return std::lround(std::clamp(static_cast<float>(q), bounds.min, bounds.max));
  });
}

IntegerArithmetic IntegerResult::arithmetic(Value x, std::vector<double> scales,
                                            std::int32_t weight_zero_point) const {
  return {scale_of(x->type).zero_point, weight_zero_point, output.zero_point, std::move(scales),
          IntegerArithmetic::Rounding::kHalfEven};
}

std::optional<IntegerArithmetic> IntegerResult::product_arithmetic(const Node& real,
                                                                   Values& inputs) const {
  const Value x = int8_behind(real.inputs[0]);
  const Value weights = int8_behind(real.inputs[1], true);
  if (x == nullptr || weights == nullptr) return std::nullopt;
  const Quantization& w = quantization_of(weights->type);
  if ((!w.is_per_tensor() &&
       w.axis != weights->rank() - real.op->weight_channel_axis().value_or(0)) ||
      std::ranges::count(w.zero_points, w.zero_points[0]) != std::ssize(w.zero_points))
    return std::nullopt;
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
    const bool could_overflow = !(std::abs(exact) < 0x1p30);
    const double steps_lost = std::abs(bias[i] - exact) * scales[i % scales.size()];
    if (could_overflow || steps_lost > 0.25) return std::nullopt;
  }
  inputs = {x, weights};
  if (!bias.empty())
    inputs.push_back(
        real.graph->add_constant(Tensor::from_numbers(Type::kInt32, {std::ssize(bias)}, bias)));
  return arithmetic(x, std::move(scales), w.zero_points[0]);
}

}  // namespace ingot
