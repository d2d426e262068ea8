// Builds each compound activation function from elementwise nodes.
#include "compiler/import/activations.h"

#include <numbers>

#include "compiler/ops/ops.h"

namespace ingot {

Value relu(Value x) { return clamp(x, {.min = 0}); }

Value elu(Value x, double alpha) {
  const Value below = subtract(elementwise(fn::kExp, {clamp(x, {.max = 0})}), scalar(x, 1));
  const Value scaled = alpha == 1 ? below : multiply(below, scalar(x, alpha));
  return add(relu(x), scaled);
}

Value gelu(Value x, bool uses_tanh) {
  Value curve = nullptr;
  if (uses_tanh) {
    constexpr double kSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    const Value square = multiply(x, x);
    const Value cubic = multiply(square, scalar(x, 0.044715 * kSlope));
    curve = elementwise(fn::kTanh, {multiply(x, add(cubic, scalar(x, kSlope)))});
  } else {
    curve = elementwise(fn::kErf, {multiply(x, scalar(x, 1 / std::numbers::sqrt2))});
  }
  const Value doubled = multiply(x, add(curve, scalar(x, 1)));
  return multiply(doubled, scalar(x, 0.5));
}

Value log_one_plus(Value x) {
  // The ratio of x to what is left of it after adding 1 undoes the rounding of that sum.
  const Value sum = add(x, scalar(x, 1));
  const Value kept = subtract(sum, scalar(x, 1));
  const Value is_exact = elementwise(fn::kEqual, {kept, x});
  const Value ratio = select(is_exact, scalar(x, 1), divide(x, kept));
  const Value corrected = multiply(elementwise(fn::kLog, {sum}), ratio);
  return select(elementwise(fn::kEqual, {kept, scalar(x, 0)}), x, corrected);
}

Value exp_minus_one(Value x) {
  const Value half = elementwise(fn::kTanh, {multiply(x, scalar(x, 0.5))});
  return multiply(half, add(elementwise(fn::kExp, {x}), scalar(x, 1)));
}

Value softplus(Value x) {
  // Computes max(x, 0) + log(1 + exp(-|x|)), a form in which the exponential cannot overflow.
  const Value power = elementwise(fn::kExp, {negate(elementwise(fn::kAbs, {x}))});
  const Value excess = elementwise(fn::kLog, {add(power, scalar(x, 1))});
  return add(relu(x), excess);
}

Value softsign(Value x) {
  const Value size = elementwise(fn::kAbs, {x});
  return divide(x, add(size, scalar(x, 1)));
}

Value hard_sigmoid(Value x, double alpha, double beta) {
  const Value scaled = multiply(x, scalar(x, alpha));
  return clamp(add(scaled, scalar(x, beta)), {0, 1});
}

Value thresholded_relu(Value x, double threshold) {
  const Value passes = elementwise(fn::kLess, {scalar(x, threshold), x});
  return select(passes, x, scalar(x, 0));
}

}  // namespace ingot
