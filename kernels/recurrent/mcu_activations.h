// The int16 logistic function and tanh of kernels/math/fixed_math.h, over `mcu::Ints` and with no
// branches. They give the same bits for every input.
#pragma once

#include "kernels/math/fixed_math.h"
#include "kernels/mcu/factor.h"

namespace ingot::kernels::recurrent {

using mcu::Ints;

// These return a * b / 2^15, with halves rounded up. A small `b` is below 2^14 in magnitude, and a
// large one is from 2^14 to 2^15 - 1. DSP has one instruction for each.
#if defined(INGOT_HELIUM)
inline Ints times_small(Ints a, Ints b) { return vqrdmulhq_s32(a, b << 16); }
inline Ints times_large(Ints a, Ints b) { return times_small(a, b); }
#elif defined(INGOT_DSP)
inline Ints times_small(Ints a, Ints b) {
  asm("smmulr %0, %1, %2" : "=r"(a) : "r"(a), "r"(b << 17));
  return a;
}
inline Ints times_large(Ints a, Ints b) { return mcu::add_high_product(a, a, b << 17); }
#else
inline Ints times_small(Ints a, Ints b) { return (a * b + (1 << 14)) >> 15; }
inline Ints times_large(Ints a, Ints b) { return times_small(a, b); }
#endif

// Limits a number that is not negative to INT16_MAX.
inline Ints at_most_one(Ints x) {
#if defined(INGOT_DSP)
  asm("usat %0, #15, %1" : "=r"(x) : "r"(x));
  return x;
#else
  return mcu::smaller(x, mcu::spread(INT16_MAX));
#endif
}

// Returns `times_small(a, one - b)`, where `one` is 2^13.
inline Ints times_shortfall(Ints a, Ints b) {
#if defined(INGOT_DSP)
  asm("sub %1, %2, %1, lsl #17\n smmulr %0, %0, %1" : "+r"(a), "+&r"(b) : "r"(1 << 30));
  return a;
#else
  return times_small(a, (1 << 13) - b);
#endif
}

// Multiplies `x` by `kFactor` / 2^15 where bit `kBit` of `bits` is set.
template <int kBit, std::int32_t kFactor>
[[gnu::always_inline]] inline Ints times_if(Ints x, Ints bits) {
#if defined(INGOT_HELIUM)
  return vqrdmulhq_m_n_s32(x, x, kFactor << 16, vcmpltq_n_s32(bits << (31 - kBit), 0));
#elif defined(INGOT_DSP)
  asm("tst %1, %3\n it ne\n .if %c4\n smmlarne %0, %0, %2, %0\n .else\n smmulrne %0, %0, %2\n "
      ".endif"
      : "+r"(x)
      : "r"(bits), "r"(kFactor << 17), "i"(1 << kBit), "i"(kFactor >> 14)
      : "cc");
  return x;
#else
  return times_large(x, (1 << 15) + ((kFactor - (1 << 15)) & (bits << (31 - kBit) >> 31)));
#endif
}

// Returns `fixed::coarse_reciprocal` of 1 + `fixed::exponential` of `x`, which must be negative.
[[gnu::always_inline]] inline Ints over_one_plus_exponential(Ints x, int integer_bits) {
  using fixed::constant;
  using mcu::spread;
  constexpr std::int32_t kCentre = constant<15>(0.88249690258459546);
  const int quarter_bit = 13 - integer_bits;
  const Ints d = mcu::plus((x | -(1 << quarter_bit)) << integer_bits, constant<15>(1.0 / 8));
  const Ints square = times_small(d, d);
  const Ints higher = (mcu::plus(times_small(square, square), 2) >> 2) + times_small(square, d);
  const Ints series =
      d + (mcu::plus(times_small(higher, spread(constant<15>(1.0 / 3))) + square, 1) >> 1);
  Ints power = at_most_one(mcu::plus(times_large(series, spread(kCentre)), kCentre));
  const Ints quarters = ~x >> quarter_bit;
  power = times_if<0, constant<15>(0.77880078307140488)>(power, quarters);
  power = times_if<1, constant<15>(0.60653065971263342)>(power, quarters);
  power = times_if<2, constant<15>(0.36787944117144233)>(power, quarters);
  power = times_if<3, constant<15>(0.1353352832366127)>(power, quarters);
  power = times_if<4, constant<15>(0.018315638888734179)>(power, quarters);
  if (integer_bits > 3) power = times_if<5, constant<15>(3.3546262790251185e-4)>(power, quarters);
  if (integer_bits > 4) power &= mcu::plus(quarters, -64) >> 31;

  const Ints half = mcu::plus(power >> 1, 1 << 14);
  Ints estimate =
      mcu::plus(times_small(half, spread(constant<13>(-32.0 / 17))), constant<13>(48.0 / 17));
#pragma GCC unroll 3
  for (int i = 0; i < 3; ++i)
    estimate += times_shortfall(estimate, times_large(estimate, half)) << 2;
  return estimate;
}

// In both functions, the result for a zero is computed from garbage and then masked.
[[gnu::always_inline]] inline Ints logistic_of(Ints x, int integer_bits) {
  const Ints sign = x >> 31;
  const Ints negative = sign - (x ^ sign);
  const Ints above_half = at_most_one(over_one_plus_exponential(negative, integer_bits) << 1);
  return mcu::plus((mcu::plus(above_half, -(1 << 14)) ^ sign) & (negative >> 31), 1 << 14);
}

[[gnu::always_inline]] inline Ints tangent_of(Ints x, int integer_bits) {
  const Ints sign = x >> 31;
  const Ints negative = sign - (x ^ sign);
  const Ints size = mcu::smaller(
      mcu::plus(over_one_plus_exponential(negative, integer_bits + 1), -(1 << 13)) << 2,
      mcu::spread(INT16_MAX));
  return ((size ^ sign) - sign) & (negative >> 31);
}

}  // namespace ingot::kernels::recurrent
