// Converts a real scale factor to the fixed-point multiplier and shift that integer kernels use.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "host/error.h"

namespace ingot {

// A real factor represented as multiplier * 2^(shift - 31), derived as TensorFlow Lite derives it.
struct FixedPoint {
  std::int32_t multiplier = 0;
  std::int32_t shift = 0;

  static constexpr FixedPoint one() { return {1 << 30, 1}; }
  bool operator==(const FixedPoint&) const = default;

  static FixedPoint of(double factor) {
    require(factor >= 0 && factor < 0x1p30, "its scales give the factor {}, which is out of range",
            factor);
    int exponent = 0;
    std::int64_t fraction = std::llround(std::ldexp(std::frexp(factor, &exponent), 31));
    if (fraction == std::int64_t{1} << 31) {
      fraction /= 2;
      ++exponent;
    }
    return exponent < -31 ? FixedPoint{}
                          : FixedPoint{static_cast<std::int32_t>(fraction), exponent};
  }

  // Returns this factor divided by `count`. The new multiplier is truncated rather than rounded,
  // and is not normalised again.
  FixedPoint divided_by(std::int64_t count) const {
    const int bits = std::min(63 - std::countl_zero(static_cast<std::uint64_t>(count)), 31 + shift);
    return {static_cast<std::int32_t>((std::int64_t{multiplier} << bits) / count), shift - bits};
  }
};

}  // namespace ingot
