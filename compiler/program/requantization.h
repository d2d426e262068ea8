#pragma once

#include "compiler/program/lowering.h"
#include "kernels/math/requantize_generated.h"

namespace ingot {

// One bound of an activation.
std::int8_t int8_bound(float bound);

// Scales as the kernels want them.
struct Factors {
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> shifts;
};
Factors factors_of(const IntegerArithmetic& integer);

fb::Requantization requantization_of(const IntegerArithmetic& integer, Activation activation,
                                     bool per_channel = false);

// Appends the multipliers and shifts to `inputs`, and returns the parameters that go with them.
fb::Requantization lower_requantization(Lowering& to, IntegerArithmetic integer,
                                        Activation activation, Operands& inputs);

}  // namespace ingot
