// How TensorFlow Lite 2.19's reference kernels derive integer arithmetic from a model's scales. The
// precision of each intermediate, float or double, is part of the result.
#pragma once

#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

// Throws if `x` is quantised, for an operator that would take its integers at face value.
Value unquantized(Value x);

// Weights as a layer with this input uses them: those of a float layer are dequantised.
Value weights_for(Value x, Value weights);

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

// For fn::kAdd, kSub, kMul or kPrelu of the call's two inputs.
Value integer_binary(const Call& call, const Function& function, Activation bounds);

}  // namespace ingot::tflite
