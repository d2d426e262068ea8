// The integer nodes that stand for float ones. Where there is a choice, they round as the tuned
// kernels of microcontrollers are fastest.
#pragma once

#include "compiler/ops/integer_result.h"
#include "compiler/quantize/ranges.h"
#include "compiler/quantize/rounding.h"

namespace ingot::quant {

// Returns the float32 or quantised `x` in another format.
Value convert(Value x, const Format& to);

// Applies `curve` to the quantised `x`, through a table.
Value add_curve(Value x, const Format& to, const Lens& curve);

IntegerResult result_in(const Format& format, Activation bounds);
// These take operands of the result's type. `add_arithmetic` returns null if no kernel can compute
// `real` with those scales. Its result may have another format than was asked for.
Value add_layer(const Layer& layer, Value x, Value codes, const RoundedWeights& rounded,
                const IntegerResult& result);
Value add_arithmetic(const Node& real, const Values& operands, const IntegerResult& result);

}  // namespace ingot::quant
