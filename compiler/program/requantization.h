// Converts an operation's `IntegerArithmetic` into the requantisation parameters and operands that
// int8 kernels take.
#pragma once

#include "compiler/program/lowering.h"
#include "kernels/math/requantize_generated.h"

namespace ingot {

// Converts one bound of an activation to int8, saturating if it is out of range.
std::int8_t int8_bound(float bound);

// Requantisation scales in the kernels' form: a multiplier and a shift for each scale. With
// half-even rounding, a multiplier holds the bits of a float32.
struct Factors {
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> shifts;
};
Factors factors_of(const IntegerArithmetic& integer);

fb::Requantization requantization_of(const IntegerArithmetic& integer, Activation activation,
                                     bool per_channel = false);

// Appends the multipliers, and the shifts if the rounding needs them, to `inputs` as constants.
// Returns the matching requantisation parameters for the kernel.
fb::Requantization lower_requantization(Lowering& to, IntegerArithmetic integer,
                                        Activation activation, Operands& inputs);

}  // namespace ingot
