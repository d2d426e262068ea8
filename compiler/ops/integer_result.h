// Helpers for an operation's `to_integer`, which replaces the pattern "dequantise, compute in
// float, quantise" with integer arithmetic.
#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {

// If `real` is the dequantisation of an int8 tensor, returns that tensor, and otherwise null.
// Per-channel scales are accepted only if `is_weights` is set.
Value int8_behind(Value real, bool is_weights = false);

// Returns the values of `real`, which is a constant or a dequantised constant, as doubles without
// rounding them to float32. Returns an empty list if `real` is neither.
std::vector<double> real_numbers_of(Value real);

// Describes the int8 result that `to_integer` must produce: the node's float result, quantised to
// `output` with ties to even, and then clamped to `bounds`.
struct IntegerResult {
  Scale output;
  Activation bounds{INT8_MIN, INT8_MAX};
  // For a matmul or convolution: a real number to add to each output channel before quantising. It
  // is empty if there is nothing to add.
  std::vector<double> addend = {};

  // Returns this description with `bounds` narrowed by `real`, a clamp on the float result.
  // Quantisation preserves order, so the clamp can be applied after it instead of before.
  IntegerResult within(Activation real) const;
  // Clamps the int8 `x` to `bounds` with a table look-up, for operations with no fused activation.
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
    return real.graph->add(op, inputs, {Type::kInt8, real.shape()});
  }
  // Returns the integer parameters for the float product `real`, or nothing if it cannot run in
  // int8. Sets `inputs` to the int8 input and weights, followed by an int32 bias if one is needed.
  std::optional<IntegerArithmetic> product_arithmetic(const Node& real, Values& inputs) const;
};

}  // namespace ingot
