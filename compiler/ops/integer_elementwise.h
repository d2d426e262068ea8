// Arithmetic on quantised int8 tensors, element by element.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// A function of two quantised inputs. Its three scales are the factors of
// kernels/elementwise/quantized.fbs.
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

// `options.function` is fn::kAdd, kSub, kMul, kDiv, kPrelu or kSquaredDifference.
Value integer_elementwise(Value a, Value b, op::IntegerElementwise options);

// Arithmetic that has no kernel of its own goes through int32: from a quantised tensor to its
// elements less their zero point; back from such steps to the element and zero point of `result`,
// int8 or int16; and the same after scaling them with two roundings.
Value steps_from_zero(Value x);

Value saturate(Value steps, const TensorType& result);

Value requantize(Value sums, double factor, const TensorType& result);

}  // namespace ingot
