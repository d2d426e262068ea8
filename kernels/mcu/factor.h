// Scales `Ints` by the two rounding rules of kernels/math/requantize.fbs. A constructor does the
// work that depends only on the factor, so that a loop does it once.
#pragma once

#include "kernels/math/requantize.h"
#include "kernels/mcu/dsp.h"
#include "kernels/mcu/lanes.h"

namespace ingot::mcu {

// Returns x * 2^shift for a `shift` from -31 to -1, with halves rounded away from zero. Subtracting
// one from a negative number does that for a shift that rounds halves up.
inline Ints shift_right_away(Ints x, std::int32_t shift) {
#if defined(INGOT_HELIUM)
  return vrshlq_n_s32(vqaddq_s32(x, x >> 31), shift);
#else
  x = add_wrapping(x, x >> 31) >> ~shift;
  return x - (x >> 1);
#endif
}

// Returns whether a factor is plain, as nearly all are: its multiplier is normalised, and it
// shrinks.
constexpr bool is_plain(std::int32_t multiplier, std::int32_t shift) {
  return multiplier >= 1 << 30 && static_cast<std::uint32_t>(~shift) <= 30;
}

#if defined(INGOT_RISCV)
// Returns `multiply_fraction(x, m)` for an `m` that is not negative, given `twice_m`. The product's
// high word is then the quotient, and the top bit of its low word rounds that.
inline Ints multiply_by_twice(Ints x, std::uint32_t twice_m) {
  Ints high = 0;
  asm("mulhsu %0, %1, %2" : "=r"(high) : "r"(x), "r"(twice_m));
  return add_wrapping(high, static_cast<Ints>(static_cast<std::uint32_t>(x) * twice_m >> 31));
}

// Returns a number whose low byte is `x - 128`, saturated to int8. An `x` beyond a byte first
// becomes all ones, and then zero if it is negative. GCC might branch for the comparison.
inline Ints saturate_from_offset(Ints x) {
  Ints is_byte = 0;
  asm("sltiu %0, %1, 256" : "=r"(is_byte) : "r"(x));
  return (x | (is_byte - 1)) ^ (x >> 31) ^ 128;
}
#endif

// Scales every lane by the same factor, as `fb::Rounding::Twice` does. A result beyond 2^30 in
// magnitude is not exact: it keeps its sign and is at least 2^29, and leaves room to add an int16.
class Factor {
 public:
  Factor(std::int32_t multiplier, std::int32_t shift)
      : multiplier_(multiplier), shift_(std::clamp<std::int32_t>(shift, -31, 31)) {}
  explicit Factor(const Requantizer& r) : Factor(*r.multipliers, *r.shifts) {}

  [[gnu::always_inline]] Ints operator()(Ints x) const {
    if (shift_ < 0) return shift_right_away(times_fraction(x), shift_);
#if defined(INGOT_HELIUM)
    x = times_fraction(vshlq_r_s32(x, shift_));
#else
    x = times_fraction(x << shift_);
#endif
    return x - ((((x >> 30) + 1) >> 1) << 29);
  }
  // Scales `x` by a factor whose shift is not positive. `x` must be below 2^30 in magnitude.
  [[gnu::always_inline]] Ints shrink(Ints x) const {
    x = times_fraction(x);
    return shift_ < 0 ? shift_right_away(x, shift_) : x;
  }
  bool is_plain() const { return mcu::is_plain(multiplier_, shift_); }
  // Scales `x` by a factor for which `is_plain` holds.
  [[gnu::always_inline]] Ints plainly(Ints x) const {
#if defined(INGOT_DSP)
    return shift_right_away(add_high_product(x, x, multiplier_ << 1), shift_);
#elif defined(INGOT_RISCV)
    return shift_right_away(multiply_by_twice(x, static_cast<std::uint32_t>(multiplier_) << 1),
                            shift_);
#else
    return shift_right_away(times_fraction(x), shift_);
#endif
  }

 private:
  Ints times_fraction(Ints x) const {
#if defined(INGOT_HELIUM)
    return vqrdmulhq_n_s32(x, multiplier_);
#elif defined(INGOT_DSP)
    // Twice the multiplier has 33 bits. `carry`, which is -1, 0 or 1, is the part above 32.
    const auto carry = static_cast<std::uint32_t>(((multiplier_ >> 30) + 1) >> 1);
    return add_high_product(static_cast<Ints>(static_cast<std::uint32_t>(x) * carry), x,
                            multiplier_ << 1);
#else
    return multiply_fraction(x, multiplier_);
#endif
  }

  std::int32_t multiplier_;
  std::int32_t shift_;
};

// Rounds to the nearest integer, with ties to even. The result may saturate from 512 in magnitude.
#if defined(INGOT_HELIUM)
using Floats = float32x4_t;
inline Floats to_floats(Ints x) { return vcvtq_f32_s32(x); }
inline Floats as_floats(Ints bits) { return vreinterpretq_f32_s32(bits); }
inline Ints round_to_even(Floats x) { return vcvtnq_s32_f32(x); }
#else
using Floats = float;
inline Floats to_floats(Ints x) { return static_cast<float>(x); }
inline Floats as_floats(Ints bits) { return std::bit_cast<float>(bits); }
inline Ints round_to_even(Floats x) {
#if defined(__ARM_FP) && defined(INGOT_DSP)
  asm("vcvtr.s32.f32 %0, %1" : "=t"(x) : "t"(x));
  return std::bit_cast<Ints>(x);
#else
  return round_by_bits</*kHalfToEven=*/true>(x);
#endif
}
#endif

// The last part of requantisation, which clamps a scaled sum and adds the zero point.
class Clamp {
 public:
  explicit Clamp(const Requantizer& r)
      : low_(spread(r.low)), high_(spread(r.high)), zero_point_(r.zero_point) {}

  Ints operator()(Ints scaled) const { return plus(clamp(scaled, low_, high_), zero_point_); }

 private:
  Ints low_;
  Ints high_;
  std::int32_t zero_point_;
};

// Requantises by a plain factor with `fb::Rounding::Twice`, and saturates to the whole range of
// int8. A narrower clamp is applied afterwards, to many bytes at once. Only the result's low byte
// counts.
class PlainRequantizer {
 public:
  PlainRequantizer() = default;
#if defined(INGOT_DSP)
  // The zero point is added before the last bit of the shift, together with the half that rounds.
  PlainRequantizer(std::int32_t multiplier, std::int32_t shift, std::int32_t zero_point)
      : multiplier_(multiplier << 1), shift_(~shift), offset_(2 * zero_point + 1) {}

  // Twice the multiplier is 2^32 + `multiplier_`, so the rounded product is x plus a high word.
  Ints operator()(Ints x) const {
    asm("smmlar %0, %0, %1, %0\n add %0, %0, %0, asr #31\n asr %0, %0, %2\n"
        "qadd %0, %0, %3\n ssat %0, #8, %0, asr #1"
        : "+&r"(x)
        : "r"(multiplier_), "r"(shift_), "r"(offset_));
    return x;
  }
#elif defined(INGOT_RISCV)
  // The result is offset by 128 while it saturates. Any factor is harmless, and one of zero gives
  // the right result.
  PlainRequantizer(std::int32_t multiplier, std::int32_t shift, std::int32_t zero_point)
      : multiplier_(multiplier << 1), shift_(~shift & 31), offset_(zero_point + 128) {}

  Ints operator()(Ints x) const {
    x = multiply_by_twice(x, static_cast<std::uint32_t>(multiplier_));
    x = add_wrapping(x, x >> 31) >> shift_;
    return saturate_from_offset(x - (x >> 1) + offset_);
  }
#elif defined(__thumb__) && !defined(__thumb2__)
  // The result is offset by 128 while it saturates.
  PlainRequantizer(std::int32_t multiplier, std::int32_t shift, std::int32_t zero_point)
      : multiplier_(multiplier), shift_(~shift), offset_(zero_point + 128) {}

  // This follows `multiply_fraction` and `shift_right_away`, for which GCC takes half as long
  // again.
  Ints operator()(Ints x) const {
    std::int32_t m = multiplier_;
    std::int32_t a = 0;
    std::int32_t b = 0;
    std::int32_t c = 0;
    asm(R"(
        .syntax unified
        uxth %[a], %[x]
        asrs %[x], #16
        uxth %[b], %[m]
        asrs %[m], #16
        movs %[c], %[a]
        muls %[c], %[b], %[c]
        lsrs %[c], #16
        muls %[b], %[x], %[b]
        adds %[b], %[c]
        muls %[a], %[m], %[a]
        muls %[x], %[m], %[x]
        uxth %[c], %[b]
        adds %[a], %[c]
        asrs %[b], #16
        adds %[x], %[b]
        asrs %[a], #14
        adds %[a], #1
        asrs %[a], #1
        lsls %[x], #1
        adds %[x], %[a]
        asrs %[a], %[x], #31
        adds %[x], %[a]
        mov %[a], %[shift]
        asrs %[x], %[a]
        asrs %[a], %[x], #1
        subs %[x], %[a]
        add %[x], %[offset]
        asrs %[a], %[x], #31
        bics %[x], %[a]
        movs %[a], #255
        subs %[a], %[x]
        asrs %[a], #31
        orrs %[x], %[a]
        subs %[x], #128
    )"
        : [x] "+&l"(x), [m] "+&l"(m), [a] "=&l"(a), [b] "=&l"(b), [c] "=&l"(c)
        : [shift] "r"(shift_), [offset] "r"(offset_)
        : "cc");
    return x;
  }
#else
  PlainRequantizer(std::int32_t multiplier, std::int32_t shift, std::int32_t zero_point)
      : multiplier_(multiplier), shift_(shift), offset_(zero_point) {}

  Ints operator()(Ints x) const {
    x = plus(shift_right_away(Factor(multiplier_, 0).shrink(x), shift_), offset_);
    return clamp(x, spread(INT8_MIN), spread(INT8_MAX));
  }
#endif

 private:
  std::int32_t multiplier_;
  std::int32_t shift_;
  std::int32_t offset_;
};

#if defined(INGOT_RISCV)
// The same for `fb::Rounding::HalfEven`, and for any factor. The product is estimated with 14
// fraction bits. Float32 rounds the sum and then the product, which moves a result below 512 by
// less than the last of those. So only an estimate that is close to a tie needs float arithmetic.
class EvenRequantizer {
 public:
  EvenRequantizer(std::int32_t bits, std::int32_t /*shift*/, std::int32_t zero_point)
      : bits_(bits),
        multiplier_(((bits & 0x7F'FFFF) | 1 << 23) << 7),
        left_(std::clamp<std::int32_t>((bits >> 23) - kUnshiftedExponent, 0, 31)),
        right_(std::clamp<std::int32_t>(kUnshiftedExponent - (bits >> 23), 0, 31)),
        offset_(((zero_point + 128) << kFraction) + (1 << (kFraction - 1)) + kMargin),
        // A factor that is negative or not finite has no estimate.
        doubtful_(static_cast<std::uint32_t>(bits) < 0x7F80'0000 ? 2 * kMargin << (32 - kFraction)
                                                                 : UINT32_MAX) {}

  Ints operator()(Ints x) const {
    const Ints large = x << left_;
    Ints estimate = 0;
    asm("mulh %0, %1, %2" : "=r"(estimate) : "r"(large), "r"(multiplier_));
    estimate = (estimate >> right_) + offset_;
    if (large >> left_ != x ||
        static_cast<std::uint32_t>(estimate) << (32 - kFraction) <= doubtful_) [[unlikely]]
      return saturate_from_offset(exactly(x, bits_) + (offset_ >> kFraction));
    return saturate_from_offset(estimate >> kFraction);
  }

 private:
  static constexpr std::int32_t kFraction = 14;
  static constexpr std::int32_t kMargin = 4;
  // With this exponent, the high word of the product is the estimate.
  static constexpr std::int32_t kUnshiftedExponent = 125 - kFraction;

  [[gnu::noinline, gnu::cold]] static Ints exactly(Ints x, std::int32_t bits) {
    return round_to_even(to_floats(x) * as_floats(bits));
  }

  std::int32_t bits_;
  std::int32_t multiplier_;
  std::int32_t left_;
  std::int32_t right_;
  std::int32_t offset_;
  std::uint32_t doubtful_;  // The largest fraction, in the top bits, that is too close to a tie.
};
#endif

// Clamps `count` results that saturated to the whole range of int8 to the bounds of `r`.
void clamp_bytes(std::int8_t* results, std::size_t count, const Requantizer& r);

}  // namespace ingot::mcu
