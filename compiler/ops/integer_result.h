// What an operation needs to turn dequantise, compute, quantise into integer arithmetic.
#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

// The int8 tensor that a float tensor is the dequantisation of, or null. Only weights may have a
// scale for each channel.
Value int8_behind(Value real, bool is_weights = false);

// The real numbers of a constant that may be quantised, with no rounding. It gives none if `real`
// is not a constant.
std::vector<double> real_numbers_of(Value real);

// The int8 result that `Op::to_integer` must give: the node's float result, quantised to `output`
// with ties to even, and clamped to `bounds`.
struct IntegerResult {
  Scale output;
  Activation bounds{INT8_MIN, INT8_MAX};
  // For a product: a real number to add to each output channel first. It may be empty.
  std::vector<double> addend = {};

  // The same result after a clamp of the real numbers. Quantisation keeps the order of numbers, so
  // the clamp can follow it.
  IntegerResult within(Activation real) const;
  // Applies `bounds` with a table, for an operation that has no fused activation.
  Value clamped(Value x) const;
  // The factor from the steps of `x` to those of the output.
  float ratio(Value x) const { return scale_of(x->type).scale / output.scale; }
  IntegerArithmetic arithmetic(Value x, std::vector<double> scales,
                               std::int32_t weight_zero_point = 0) const;

  // Rebuilds a matmul or a convolution on int8 operands, or gives null.
  template <typename Product>
  Value product(const Node& real, Product op) const {
    Values inputs;
    op.integer = product_arithmetic(real, inputs);
    if (!op.integer) return nullptr;
    op.activation = bounds;
    real.graph->set_name(real.name);
    return real.graph->add(op, inputs, {Type::kInt8, real.shape()});
  }
  // Also fills in the product's integer inputs, which end with an int32 bias if it needs one.
  std::optional<IntegerArithmetic> product_arithmetic(const Node& real, Values& inputs) const;
};

}  // namespace ingot
