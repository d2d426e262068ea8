// How TensorFlow Lite 2.19's reference kernels derive integer arithmetic from a model's scales. The
// precision of each intermediate, float or double, is part of the result.
#pragma once

#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

// Throws if `x` is quantised, for an operator that would take its integers at face value.
Value unquantized(Value x);

// The element of this type that stands for zero.
Value zero_of(Graph& graph, const TensorType& type);
// The one scale of a tensor whose zero point must be zero.
float symmetric_scale(Value x);

// One of the call's inputs as the weights of a layer that computes in `type`. Those of a float
// layer are dequantised.
Value weights_for(const Call& call, std::size_t index, Type type);

Activation in_units_of(const TensorType& output, Activation bounds);
// The bounds of a fused activation, in the units of the output's elements.
Activation bounds_of(FusedActivation activation, const TensorType& output);
// A fused activation, applied to a result of the call's output type.
Value activate(const Call& call, Value x, FusedActivation activation);

// For a product whose weights have their output channels on `channel_axis`. Layers that predate
// per-channel scales multiply the input's and the weights' scale in float.
IntegerArithmetic integer_product(const TensorType& input, const TensorType& weights,
                                  const TensorType& output, std::size_t channel_axis,
                                  bool multiplies_in_float);

// The int32 products of `x`, less its zero point, with weights [outputs, inputs] that have none.
Value integer_sums(Value x, Value weights, Value bias = nullptr);
// What makes the products of the weights with the stored input into those: the bias, which may be
// null, less the zero point times the weights' sums.
Value bias_for_zero_point(Value weights, std::int32_t zero_point, Value bias = nullptr);

// From an int32 total of so many elements of the call's input, less their zero point, to its
// output.
Value total_in_output(const Call& call, Value total, std::int64_t terms);

// For fn::kAdd, kSub, kMul, kDiv, kPrelu or kSquaredDifference of the call's two inputs.
Value integer_binary(const Call& call, const Function& function, Activation bounds);

}  // namespace ingot::tflite
