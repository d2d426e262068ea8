// Requantisation for the kernel tests: random parameters, and reference implementations of the
// rounding rules in wide arithmetic.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/math/requantize_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {

inline std::int64_t round_twice_plainly(std::int64_t x, std::int32_t multiplier, int shift) {
  const std::int64_t scaled =
      static_cast<std::int32_t>(x * (std::int64_t{1} << std::max(shift, 0)));
  const std::int64_t first = (scaled * multiplier + (1 << 30)) >> 31;
  return std::llround(std::ldexp(static_cast<double>(first), std::min(shift, 0)));
}

struct TestRequantization {
  // Draws random parameters, with scales that bring an accumulator of about `typical_sum` to
  // roughly the range of an int8.
  TestRequantization(std::uint32_t channels, double typical_sum, Dice& dice)
      : params(dice.flip() ? fb::Rounding::Twice : fb::Rounding::HalfEven, dice.flip(), dice.int8(),
               dice.one_of<std::int8_t>({-128, -128, -20}),
               dice.one_of<std::int8_t>({127, 127, 50})) {
    for (std::uint32_t i = 0; i < (params.per_channel() ? channels : 1); ++i) {
      // Half of the scales are powers of two, which often give exact ties in rounding.
      const auto fraction =
          static_cast<std::int32_t>(dice.flip() ? 1 << 30 : dice.between(1 << 30, INT32_MAX));
      const int shift = std::ilogb(100 / typical_sum) + dice.one_of({0, 0, 0, 1, -1, -2, 3, -9});
      if (params.rounding() == fb::Rounding::Twice) {
        multipliers.push_back(fraction);
        shifts.push_back(shift);
      } else {
        multipliers.push_back(
            std::bit_cast<std::int32_t>(std::ldexp(static_cast<float>(fraction), shift - 31)));
      }
    }
  }

  // Changes the parameters to those of most TFLite layers, for which microcontrollers have loops of
  // their own: two roundings, the whole range of int8, and factors that shrink.
  void make_usual(Dice& dice) {
    params = {fb::Rounding::Twice, params.per_channel(), params.zero_point(), -128, 127};
    if (shifts.empty()) {
      for (std::int32_t& multiplier : multipliers) {
        shifts.push_back(std::ilogb(std::bit_cast<float>(multiplier)) + 1);
        multiplier = static_cast<std::int32_t>(dice.between(1 << 30, INT32_MAX));
      }
    }
    for (std::int32_t& shift : shifts) shift = std::clamp<std::int32_t>(shift, -31, -1);
    // A nearly dead filter has a scale so small that its factor is zero.
    if (params.per_channel() && dice.flip()) multipliers.back() = shifts.back() = 0;
  }

  std::int8_t operator()(std::int64_t sum, std::size_t channel) const {
    const std::size_t at = params.per_channel() ? channel : 0;
    const std::int64_t scaled =
        params.rounding() == fb::Rounding::Twice
            ? round_twice_plainly(sum, multipliers[at], shifts[at])
            : std::llrint(static_cast<float>(sum) * std::bit_cast<float>(multipliers[at]));
    return static_cast<std::int8_t>(
        std::clamp<std::int64_t>(scaled + params.zero_point(), params.min(), params.max()));
  }

  fb::Requantization params;
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> shifts;
};

}  // namespace ingot::testing
