// Adds the bias to int32 sums and requantises them to int8, with Cortex-M DSP or Helium
// instructions.
#include "kernels/simd/cortex_m.h"

#include <utility>

#if defined(INGOT_DSP) || defined(INGOT_HELIUM)
namespace ingot::cortex_m {
namespace {

std::int32_t add_wrapping(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(a) + static_cast<std::uint32_t>(b));
}

[[gnu::noinline]] void finish_channel(const Sums& s, std::uint32_t i, const std::int32_t* bias,
                                      const Requantizer& requantize) {
  const std::uint32_t channel = s.first_channel + i;
  for (std::size_t row = 0; row < s.rows; ++row) {
    s.results[row * s.result_stride + i] = requantize(
        add_wrapping(s.values[row * kChunk + i], bias != nullptr ? bias[channel] : 0), channel);
  }
}

#if defined(INGOT_DSP)

// Requantises `kRows` rows of sums by `fb::Rounding::Twice`, using one 64-bit multiply-accumulate
// each, of which only the high word is needed. The accumulator starts at 2^30, which rounds the
// product. For a negative sum it starts 2^31 lower, so that the second rounding takes halves away
// from zero. The last bit of the right shift is done by the saturating instruction.
template <std::uint32_t kRows>
[[gnu::noinline]] void finish_rows(const Sums& s, const std::int32_t* bias, const Requantizer& r) {
  const std::size_t step = r.per_channel ? 1 : 0;
  const std::int32_t* multiplier = r.multipliers + s.first_channel * step;
  const std::ptrdiff_t to_shift = r.shifts - r.multipliers;
  const std::int32_t* offset = bias + s.first_channel;
  const std::int32_t zero_point_and_half = 2 * r.zero_point + 1;
  const std::int32_t* values = s.values;
  const std::size_t stride = s.result_stride;
  for (std::int8_t *results = s.results, *end = results + s.channels; results != end;
       ++results, ++values, multiplier += step) {
    const std::int32_t own_bias = *offset++;
    const std::int32_t own_multiplier = *multiplier;
    const std::uint32_t bits = ~static_cast<std::uint32_t>(multiplier[to_shift]) - 1;
    if (bits > 29) [[unlikely]] {
      finish_channel(s, static_cast<std::uint32_t>(results - s.results), bias, r);
      continue;
    }
#pragma GCC unroll 3
    for (std::size_t row = 0; row < kRows; ++row) {
      const std::int32_t x = add_wrapping(values[row * kChunk], own_bias);
      std::int32_t high = x >> 31;
      std::int32_t low = (x & INT32_MIN) | 1 << 30;
      asm("smlal %1, %0, %2, %3\n asr %0, %0, %4\n add %0, %5\n ssat %0, #8, %0, asr #1"
          : "+&r"(high), "+&r"(low)
          : "r"(x), "r"(own_multiplier), "r"(bits), "r"(zero_point_and_half));
      results[row * stride] = static_cast<std::int8_t>(high);
    }
  }
}

// Requantises with the tuned code if it supports `r`. Returns the number of channels that it has
// finished, which is all of them or none.
std::uint32_t finish_fast(const Sums& s, const std::int32_t* bias, const Requantizer& r) {
  if (!requantizes_fast(kIsa, true, r.shifts != nullptr, r.high - r.low == UINT8_MAX)) return 0;
  s.rows == 3   ? finish_rows<3>(s, bias, r)
  : s.rows == 2 ? finish_rows<2>(s, bias, r)
                : finish_rows<1>(s, bias, r);
  return s.channels;
}

#else

enum class Rule : std::uint8_t { kTwice, kToEven };

template <std::uint32_t kRows, Rule kRule, bool kPerChannel>
[[gnu::noinline]] void finish_rows(const Sums& s, const std::int32_t* bias, const Requantizer& r) {
  const std::int32_t* multipliers = r.multipliers + (kPerChannel ? s.first_channel : 0);
  const std::int32_t* shifts =
      kRule == Rule::kTwice ? r.shifts + (kPerChannel ? s.first_channel : 0) : multipliers;
  const auto next = [](const std::int32_t*& p) {
    return kPerChannel ? vldrwq_s32(std::exchange(p, p + 4)) : vdupq_n_s32(*p);
  };
  const int32x4_t low = vdupq_n_s32(r.low);
  const int32x4_t high = vdupq_n_s32(r.high);
  const std::int32_t zero_point = r.zero_point;
  const std::size_t stride = s.result_stride;
  const std::int32_t* values = s.values;
  std::int8_t* results = s.results;
  bias += s.first_channel;
  for (std::uint32_t left = s.channels / 4; left > 0;
       --left, values += 4, bias += 4, results += 4) {
    const int32x4_t multiplier = next(multipliers);
    const int32x4_t shift = next(shifts);
    const int32x4_t right = vminq_s32(shift, vdupq_n_s32(0));
    const int32x4_t enlarge = vsubq_s32(shift, right);
#pragma GCC unroll 3
    for (std::size_t row = 0; row < kRows; ++row) {
      int32x4_t x = vaddq_s32(vldrwq_s32(values + row * kChunk), vldrwq_s32(bias));
      if constexpr (kRule == Rule::kTwice) {
        x = vqrdmulhq_s32(vshlq_s32(x, enlarge), multiplier);
        // `vrshlq` rounds halves up. To round them away from zero, first subtract one from each
        // negative lane whose shift is not zero.
        x = vrshlq_s32(vqaddq_s32(x, vshrq_n_s32(vandq_s32(x, right), 31)), right);
      } else {
        x = vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32(x), vreinterpretq_f32_s32(multiplier)));
      }
      vstrbq_s32(results + row * stride,
                 vaddq_n_s32(vminq_s32(vmaxq_s32(x, low), high), zero_point));
    }
  }
}

template <Rule kRule, bool kPerChannel>
void finish_by(const Sums& s, const std::int32_t* bias, const Requantizer& r) {
  s.rows == 3   ? finish_rows<3, kRule, kPerChannel>(s, bias, r)
  : s.rows == 2 ? finish_rows<2, kRule, kPerChannel>(s, bias, r)
                : finish_rows<1, kRule, kPerChannel>(s, bias, r);
}

std::uint32_t finish_fast(const Sums& s, const std::int32_t* bias, const Requantizer& r) {
  using enum Rule;
  if (r.shifts != nullptr) {
    r.per_channel ? finish_by<kTwice, true>(s, bias, r) : finish_by<kTwice, false>(s, bias, r);
  } else {
    r.per_channel ? finish_by<kToEven, true>(s, bias, r) : finish_by<kToEven, false>(s, bias, r);
  }
  return s.channels / 4 * 4;
}

#endif

}  // namespace

void finish(const Sums& sums, const std::int32_t* bias, const Requantizer& requantize) {
  for (std::uint32_t i = bias != nullptr ? finish_fast(sums, bias, requantize) : 0;
       i < sums.channels; ++i)
    finish_channel(sums, i, bias, requantize);
}

}  // namespace ingot::cortex_m
#endif
