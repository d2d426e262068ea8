// Derives integer arithmetic from a model's scales in the same way as TensorFlow Lite 2.19's
// reference kernels. Whether each intermediate value is a float or a double affects the result, so
// the types are deliberate.
#pragma once

#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

// Returns `x`, but throws if it is quantised. Use this in an operator that would otherwise compute
// on the stored integers and ignore their scale.
Value unquantized(Value x);

// Returns a scalar that represents real zero in `type`, which is the zero point if it is quantised.
Value zero_of(Graph& graph, const TensorType& type);
// Returns the per-tensor scale of `x`. Throws unless its zero point is 0.
float symmetric_scale(Value x);

// Returns the call's input `index` as the weights of a layer that computes in `type`. If `type` is
// float32, quantised weights are dequantised.
Value weights_for(const Call& call, std::size_t index, Type type);

Activation in_units_of(const TensorType& output, Activation bounds);
// Returns the clamping bounds of a fused `activation`. If `output` is quantised, the bounds are in
// its stored integer units.
Activation bounds_of(FusedActivation activation, const TensorType& output);
// Applies a fused `activation` to `x`, which must have the type of the call's output.
Value activate(const Call& call, Value x, FusedActivation activation);

// Returns the zero points and requantisation scales for a quantised matmul or convolution whose
// weights have their output channels on `channel_axis`. Set `multiplies_in_float` for kernels that
// predate per-channel scales. Those multiply the input's scale by a per-tensor weight scale in
// float rather than double.
IntegerArithmetic integer_product(const TensorType& input, const TensorType& weights,
                                  const TensorType& output, std::size_t channel_axis,
                                  bool multiplies_in_float);

// Returns how a layer rounds its sums. With the int16 input `x`, the type of `bias`, which may be
// null, decides whether they have 32 or 64 bits.
IntegerArithmetic::Rounding rounding_of(Value x, Value bias);

// Returns the int32 accumulators of (`x` - its zero point) times the transposed `weights`, plus
// `bias`. The weights have the shape [outputs, inputs] and a zero point of 0.
Value integer_sums(Value x, Value weights, Value bias = nullptr);
// Folds the input's `zero_point` into the bias, so that a matmul can use the stored input directly.
// Returns `bias` - `zero_point` * (the sum of each row of `weights`). `bias` may be null.
Value bias_for_zero_point(Value weights, std::int32_t zero_point, Value bias = nullptr);

// Requantises the int32 `total` to the call's output type. `total` is a sum of at most `terms`
// elements of the call's first input, each with its zero point subtracted.
Value total_in_output(const Call& call, Value total, std::int64_t terms);

// Applies `function` to the call's two quantised inputs and clamps the result to `bounds`.
// `function` is one of fn::kAdd, kSub, kMul, kDiv, kPrelu and kSquaredDifference.
Value integer_binary(const Call& call, const Function& function, Activation bounds);

}  // namespace ingot::tflite
