// The functions of int16 tensors that TensorFlow Lite 2.19 computes from tables. Whether each
// intermediate value is a float or a double affects the results, so the types are deliberate.
#pragma once

#include <functional>

#include "compiler/ir/graph.h"

namespace ingot::tflite {

// Applies fn::kSigmoid or fn::kTanh to `x`, whose steps are `scale`. The result's steps are 2^-15.
Value squash_int16(const Function& function, Value x, float scale);

// Applies `function` to the quantised `x`, by interpolating between 513 of its values.
Value tabulate_int16(Value x, Scale output, const std::function<double(double)>& function);

// Returns the softmax along the last axis of the int16 or int8 `x`. `factor` is the change in the
// exponent for one step of `x`.
Value softmax_to_int16(Value x, double factor);

}  // namespace ingot::tflite
