// Converts an operation's `IntegerArithmetic` into the parameters that the int16 kernels take.
#pragma once

#include "compiler/ir/attributes.h"
#include "compiler/program/fixed_point.h"
#include "kernels/int16/int16_generated.h"

namespace ingot {

fb::WideRounding wide_rounding(IntegerArithmetic::Rounding rounding);

// Returns `scale` as `wide_rounding(rounding)` reads it. No sum that it scales exceeds
// `largest_sum` in magnitude.
FixedPoint wide_factor(double scale, IntegerArithmetic::Rounding rounding, double largest_sum);

// Converts one bound of an activation to the range of the integer `type`.
std::int32_t bound_in(Type type, float bound);

fb::WideRequantization wide_requantization(const IntegerArithmetic& integer, Activation activation,
                                           bool per_channel = false);

}  // namespace ingot
