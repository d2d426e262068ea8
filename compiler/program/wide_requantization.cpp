// Derives the multipliers, shifts and bounds of the int16 kernels from real scales.
#include "compiler/program/wide_requantization.h"

#include <algorithm>
#include <cmath>

namespace ingot {

fb::WideRounding wide_rounding(IntegerArithmetic::Rounding rounding) {
  using enum IntegerArithmetic::Rounding;
  return rounding == kTwice  ? fb::WideRounding::Twice
         : rounding == kOnce ? fb::WideRounding::HalfUp
                             : fb::WideRounding::HalfEven;
}

FixedPoint wide_factor(double scale, IntegerArithmetic::Rounding rounding, double largest_sum) {
  const FixedPoint fixed = FixedPoint::of(scale);
  if (rounding == IntegerArithmetic::Rounding::kTwice) return fixed;
  // TensorFlow Lite keeps 15 bits of the multiplier. Otherwise it has as many as the product
  // allows.
  if (rounding == IntegerArithmetic::Rounding::kOnce) {
    require(fixed.shift < 15, "its scales give the factor {}, which is out of range", scale);
    return {std::min(((fixed.multiplier >> 15) + 1) >> 1, std::int32_t{INT16_MAX}),
            15 - fixed.shift};
  }
  const int bits = std::min(30, 61 - std::ilogb(std::max(largest_sum, 1.0)));
  const int shift = std::clamp(bits - (scale > 0 ? std::ilogb(scale) + 1 : 0), 1, 62);
  return {static_cast<std::int32_t>(
              std::min<long long>(std::llround(std::ldexp(scale, shift)), INT32_MAX)),
          shift};
}

std::int32_t bound_in(Type type, float bound) {
  const double size = std::ldexp(1, 8 * static_cast<int>(element_bytes(type)));
  const double lowest = type == Type::kUint8 || type == Type::kUint16 ? 0 : -size / 2;
  return static_cast<std::int32_t>(bound > lowest ? std::min<double>(bound, lowest + size - 1)
                                                  : lowest);
}

fb::WideRequantization wide_requantization(const IntegerArithmetic& integer, Activation activation,
                                           bool per_channel) {
  return {wide_rounding(integer.rounding), per_channel,
          static_cast<std::int16_t>(integer.output_zero_point),
          static_cast<std::int16_t>(bound_in(Type::kInt16, activation.min)),
          static_cast<std::int16_t>(bound_in(Type::kInt16, activation.max))};
}

}  // namespace ingot
