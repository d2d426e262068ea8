// The builders for quantised arithmetic; see "build.h". It is all int8: uint8 is shifted into that.
#pragma once

#include <functional>

#include "compiler/graph/build.h"

namespace ingot {

// `function` of each element of an int8 or uint8 tensor, held to the range of `result`.
Value look_up(Value x, Type result, const std::function<std::int64_t(std::int32_t)>& function);

// From uint8 to the int8 that is 128 less, and back. The zero points move too, so the result stands
// for the same real numbers. Any other type is left as it is.
TensorType as_signed(TensorType type);
Value as_signed(Value x);
Value as_unsigned(Value x);

// `options.function` is fn::kAdd, kSub, kMul or kPrelu.
Value integer_elementwise(Value a, Value b, op::IntegerElementwise options);

// `function` is fn::kSum or fn::kMean.
Value integer_reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes,
                     IntegerArithmetic integer);

// `powers` has 256 entries; see kernels/softmax/softmax.fbs.
Value integer_softmax(Value x, std::int64_t axis, const std::vector<std::int32_t>& powers,
                      IntegerArithmetic integer);

}  // namespace ingot
