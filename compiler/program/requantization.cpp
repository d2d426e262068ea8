// Derives multipliers and shifts from real scales, for both rounding modes.
#include "compiler/program/requantization.h"

#include <algorithm>
#include <bit>

#include "compiler/program/fixed_point.h"

namespace ingot {
namespace {

bool rounds_twice(const IntegerArithmetic& integer) {
  return integer.rounding == IntegerArithmetic::Rounding::kTwice;
}

}  // namespace

std::int8_t int8_bound(float bound) {
  return static_cast<std::int8_t>(bound > -128.0F ? std::min(bound, 127.0F) : -128.0F);
}

Factors factors_of(const IntegerArithmetic& integer) {
  Factors factors;
  for (const double scale : integer.scales) {
    const FixedPoint fixed = FixedPoint::of(scale).divided_by(integer.divisor);
    const auto real = static_cast<float>(scale / static_cast<double>(integer.divisor));
    factors.multipliers.push_back(rounds_twice(integer) ? fixed.multiplier
                                                        : std::bit_cast<std::int32_t>(real));
    factors.shifts.push_back(fixed.shift);
  }
  return factors;
}

fb::Requantization requantization_of(const IntegerArithmetic& integer, Activation activation,
                                     bool per_channel) {
  return {rounds_twice(integer) ? fb::Rounding::Twice : fb::Rounding::HalfEven, per_channel,
          static_cast<std::int8_t>(integer.output_zero_point), int8_bound(activation.min),
          int8_bound(activation.max)};
}

fb::Requantization lower_requantization(Lowering& to, IntegerArithmetic integer,
                                        Activation activation, Operands& inputs) {
  const bool per_channel =
      std::ranges::adjacent_find(integer.scales, std::not_equal_to()) != integer.scales.end();
  if (!per_channel) integer.scales.resize(1);
  const Factors factors = factors_of(integer);
  inputs.emplace_back(to.add_constant(factors.multipliers));
  if (rounds_twice(integer)) inputs.emplace_back(to.add_constant(factors.shifts));
  return requantization_of(integer, activation, per_channel);
}

}  // namespace ingot
