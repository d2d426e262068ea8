// Helpers for an operation's `to_integer`, which replaces the pattern "dequantise, compute in
// float, quantise" with integer arithmetic.
#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

// If `real` is the dequantisation of an int8 tensor with one scale, returns that tensor, and
// otherwise null.
Value int8_behind(Value real);

// Returns the values of `real`, which is a constant or a dequantised constant, as doubles without
// rounding them to float32. Returns an empty list if `real` is neither.
std::vector<double> real_numbers_of(Value real);

// Describes the int8 or int16 result that `to_integer` must produce: the node's float result,
// quantised to `output` with ties to even, and then clamped to `bounds`.
struct IntegerResult {
  Scale output;
  Activation bounds{INT8_MIN, INT8_MAX};
  // For a matmul or convolution: a real number to add to each output channel before quantising. It
  // is empty if there is nothing to add.
  std::vector<double> addend = {};
  Type type = Type::kInt8;

  // If `real` is the dequantisation of a tensor of `type` with one scale, returns that tensor.
  Value behind(Value real) const;
  // The same for the weights of a product with such results, which may have several scales.
  Value weights_behind(Value real) const;
  // Returns the result for `real`, which `behind` accepts.
  Value requantized(Value real) const;

  // Returns this description with `bounds` narrowed by `real`, a clamp on the float result.
  // Quantisation preserves order, so the clamp can be applied after it instead of before.
  IntegerResult within(Activation real) const;
  // Clamps the integers `x` to `bounds` in a step of its own, for operations with no fused
  // activation.
  Value clamped(Value x) const;
  // Returns the scale of `x` divided by the output's scale, which is the requantisation factor.
  float ratio(Value x) const { return scale_of(x->type).scale / output.scale; }
  IntegerArithmetic arithmetic(Value x, std::vector<double> scales,
                               std::int32_t weight_zero_point = 0) const;

  // Rebuilds the float matmul or convolution `real` on int8 operands. Returns null if it cannot.
  template <typename Product>
  Value product(const Node& real, Product op) const {
    Values inputs;
    op.integer = product_arithmetic(real, inputs);
    if (!op.integer) return nullptr;
    op.activation = bounds;
    real.graph->set_name(real.name);
    return real.graph->add(op, inputs, {type, real.shape()});
  }
  // Returns the integer parameters for the float product `real`, or nothing if it cannot run in
  // integers. Sets `inputs` to the integer input and weights, followed by a bias if one is needed.
  std::optional<IntegerArithmetic> product_arithmetic(const Node& real, Values& inputs) const;
};

}  // namespace ingot
