// Elementwise arithmetic on quantised tensors.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// Applies `function` to two int8 or two int16 inputs, which broadcast, and gives that type.
// `integer.scales` holds the three factors that kernels/elementwise/quantized.fbs defines, and
// `integer.weight_zero_point` is the zero point of the second input.
struct IntegerElementwise {
  Function function;
  Activation activation;
  IntegerArithmetic integer;

  static constexpr std::string_view kName = "integer_elementwise";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool operator==(const IntegerElementwise&) const = default;
};

}  // namespace op

// Builds an `op::IntegerElementwise` on the quantised tensors `a` and `b`. `options.function` is
// fn::kAdd, kSub, kMul, kDiv, kPrelu or kSquaredDifference.
Value integer_elementwise(Value a, Value b, op::IntegerElementwise options);

// Returns the elements of the quantised `x` minus their zero point, as int32. Quantised arithmetic
// that has no kernel of its own starts with this, and ends with `saturate` or `requantize`.
Value subtract_zero_point(Value x);

// Adds the zero point of `result` to the int32 values `steps`, and saturates them to the element
// type of `result`, which must be int8 or int16.
Value saturate(Value steps, const TensorType& result);

// Scales the int32 `sums` by `factor` with TensorFlow Lite's double rounding, and then converts
// them to `result` as `saturate` does.
Value requantize(Value sums, double factor, const TensorType& result);

}  // namespace ingot
