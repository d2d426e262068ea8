// The builders for quantised arithmetic; see "build.h". It is all int8: uint8 is shifted into that.
#pragma once

#include <functional>

#include "compiler/graph/build_recurrent.h"

namespace ingot {
namespace fn {

// For `integer_elementwise`.
inline constexpr Function kSquaredDifference{"squared_difference"};
// On int32; see kernels/elementwise/quantized.h.
inline constexpr Function kRescale{"rescale", Precision::kExact};     // (x, multiplier, shift)
inline constexpr Function kOverRoot{"over_root", Precision::kExact};  // (x, square, shift)

}  // namespace fn

// `function` of each element of an int8 or uint8 tensor, held to the range of `result`.
Value look_up(Value x, Type result, const std::function<std::int64_t(std::int32_t)>& function);

// The same from int8 to int32.
Value look_up_wide(Value x, const std::function<std::int32_t(std::int32_t)>& function);

// Arithmetic that has no kernel of its own goes through int32: from a quantised tensor to its
// elements less their zero point; back from such steps to the element and zero point of `result`,
// int8 or int16; and the same after scaling them with two roundings.
Value steps_from_zero(Value x);
Value saturate(Value steps, const TensorType& result);
Value requantize(Value sums, double factor, const TensorType& result);

// From uint8 to the int8 that is 128 less, and back. The zero points move too, so the result stands
// for the same real numbers. Any other type is left as it is.
TensorType as_signed(TensorType type);
Value as_signed(Value x);
Value as_unsigned(Value x);

// `options.function` is fn::kAdd, kSub, kMul, kDiv, kPrelu or kSquaredDifference.
Value integer_elementwise(Value a, Value b, op::IntegerElementwise options);

// `function` is fn::kSum or fn::kMean.
Value integer_reduce(const Function& function, Value x, const AxisList& axes, bool keeps_axes,
                     IntegerArithmetic integer);

// `powers` has 256 entries; see kernels/softmax/softmax.fbs.
Value integer_softmax(Value x, std::int64_t axis, const std::vector<std::int32_t>& powers,
                      IntegerArithmetic integer);
// Along the last axis, in 16ths below 127. The second table is described there too.
Value integer_log_softmax(Value x, const std::vector<std::int32_t>& powers,
                          const std::vector<std::int32_t>& exponents);

// See kernels/recurrent/integer_lstm.fbs. The peepholes may be null, and so may the other two.
struct IntegerLstmCell {
  op::IntegerGates factors;
  Value peepholes = nullptr;
  Value norm_weights = nullptr;
  Value norm_biases = nullptr;
};

// From the int32 products with the input and the hidden state, and the int16 cell state.
LstmState integer_lstm_step(const IntegerLstmCell& cell, Value projected_input, Value recurrent,
                            Value cell_state);

}  // namespace ingot
