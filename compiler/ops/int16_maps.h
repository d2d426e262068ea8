// The operations that only int16 tensors need: a change of scale or type, a function that
// interpolates in a table, and softmax. kernels/int16/int16.fbs defines their arithmetic.
#pragma once

#include "compiler/ir/graph.h"
#include "compiler/program/fixed_point.h"

namespace ingot {
namespace op {

// Scales its input less a zero point, and adds another. The input or the result is int16.
struct Rescale {
  std::int32_t input_zero_point = 0;
  std::int32_t output_zero_point = 0;
  FixedPoint factor = FixedPoint::one();
  // The factor for an input below its zero point.
  FixedPoint negative_factor = factor;
  IntegerArithmetic::Rounding rounding = IntegerArithmetic::Rounding::kTwice;
  Activation bounds = {};

  static constexpr std::string_view kName = "rescale";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  Value simplify(const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  Value before_transpose(const Transposed& input) const;
  bool operator==(const Rescale&) const = default;
};

// Applies "table", "sigmoid", "tanh" or, along the last axis, "softmax". Inputs: the values, and
// the function's table.
struct Interpolate {
  Function function;
  FixedPoint factor = {};

  static constexpr std::string_view kName = "interpolate";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Interpolate&) const = default;
};

}  // namespace op

Value rescale(Value x, Type result, op::Rescale how);
Value interpolate(Value x, Tensor table, op::Interpolate how);

}  // namespace ingot
