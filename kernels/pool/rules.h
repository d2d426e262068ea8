// The arithmetic of each kind of pooling, as templates that work on one number or on a vector. In
// each rule, `kStart` is the accumulator's initial value, `add` takes in one tap, and `finish`
// turns the accumulator into the result.
#pragma once

#include "kernels/math/float_math.h"
#include "kernels/pool/loops.h"

namespace ingot::kernels::pool::INGOT_ISA {

struct FloatMax {
  using Element = float;
  static constexpr float kStart = -simd::INGOT_ISA::kInfinity;

  template <typename F>
  static F add(const Pooling& /*p*/, F total, F x) {
    return simd::INGOT_ISA::maximum(total, x);
  }
  template <typename F>
  static F finish(const Pooling& p, F total) {
    using namespace simd::INGOT_ISA;
    return at_most(at_least(total, F(p.min)), F(p.max));
  }
};

struct FloatMean {
  using Element = float;
  static constexpr float kStart = 0;

  template <typename F>
  static F add(const Pooling& /*p*/, F total, F x) {
    return total + x;
  }
  template <typename F>
  static F finish(const Pooling& p, F total) {
    return FloatMax::finish(p, total / static_cast<float>(p.divisor));
  }
};

struct Int8Max {
  using Element = std::int8_t;
  static constexpr std::int32_t kStart = INT8_MIN;

  template <typename I>
  static I add(const Pooling& /*p*/, I total, I x) {
    using namespace simd::INGOT_ISA;
    return at_least(total, x);
  }
  template <typename I>
  static I finish(const Pooling& p, I total) {
    using namespace simd::INGOT_ISA;
    return at_most(at_least(total, I(p.lowest)), I(p.highest));
  }
};

struct Int8Sum {
  using Element = std::int8_t;
  static constexpr std::int32_t kStart = 0;

  template <typename I>
  static I add(const Pooling& p, I total, I x) {
    return total + (x - p.input_zero_point);
  }
};

struct Int8Mean : Int8Sum {
  template <typename I>
  static I finish(const Pooling& p, I total) {
    const I sign = total >> 31;
    const I magnitude = (total ^ sign) - sign;
    I mean;
    if constexpr (std::is_integral_v<I>) {
      mean = static_cast<I>((static_cast<std::uint32_t>(magnitude) + p.divisor / 2) / p.divisor);
    } else {
      const std::uint32_t reciprocal = INT32_MAX / p.divisor + (p.divisor > 1 ? 1 : 0);
      mean = multiply_fraction(magnitude, static_cast<std::int32_t>(reciprocal));
    }
    return Int8Max::finish(p, (mean ^ sign) - sign + p.output_zero_point);
  }
};

struct Int8ScaledMean : Int8Sum {
  template <typename I>
  static I finish(const Pooling& p, I total) {
    using namespace simd::INGOT_ISA;
    const I mean = round_small(to_float(total) * (p.scale / static_cast<float>(p.divisor)));
    return Int8Max::finish(p, mean + p.output_zero_point);
  }
};

}  // namespace ingot::kernels::pool::INGOT_ISA
