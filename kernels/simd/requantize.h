// SIMD requantisation of int32 sums to int8, with one channel in each lane. Include
// "kernels/math/requantize.h" first, then "kernels/simd/begin.h", and then this file.
#pragma once

#include "kernels/math/float_math.h"

namespace ingot::simd::INGOT_ISA {

class VectorRequantizer {
 public:
  // Loads the scale factors of `count` channels of `scalar`, starting at channel `first`.
  VectorRequantizer(const Requantizer& scalar, std::uint32_t first, std::uint32_t count)
      : rounds_twice_(scalar.shifts != nullptr),
        multiplier_(scalar.per_channel ? load(scalar.multipliers + first, count)
                                       : *scalar.multipliers),
        low_(scalar.low),
        high_(scalar.high),
        zero_point_(scalar.zero_point) {
    if (!rounds_twice_) return;
    const I32 shift = scalar.per_channel ? load(scalar.shifts + first, count) : *scalar.shifts;
    left_ = at_least(shift, 0);
    right_ = left_ - shift;
  }

  I32 scale(I32 sums) const {
    if (!rounds_twice_) return round_small(to_float(sums) * from_bits(multiplier_));
    return shift_right_rounded(multiply_fraction(shift_left(sums, left_), multiplier_), right_);
  }
  I32 finish(I32 scaled) const { return at_most(at_least(scaled, low_), high_) + zero_point_; }
  I32 operator()(I32 sums) const { return finish(scale(sums)); }

 private:
  bool rounds_twice_;
  I32 multiplier_;
  I32 left_ = 0;
  I32 right_ = 0;
  I32 low_;
  I32 high_;
  I32 zero_point_;
};

// A pack is the group of channels that are narrowed to int8 and stored together. It is one vector,
// or two if a vector has only four lanes.
inline constexpr std::uint32_t kPackLanes = std::max(kLanes, 8U);
inline constexpr std::uint32_t kPackVectors = kPackLanes / kLanes;
using Pack = std::array<I32, kPackVectors>;

// Loads `count` elements from `p` into the first lanes of a pack, and zeroes the other lanes.
template <typename T>
Pack load_pack(const T* p, std::uint32_t count = kPackLanes) {
  Pack pack;
  INGOT_UNROLL
  for (std::uint32_t v = 0; v < kPackVectors; ++v)
    pack[v] = v * kLanes < count ? load(p + v * kLanes, count - v * kLanes) : I32(0);
  return pack;
}

// Finishes the requantisation of a pack of scaled sums: clamps them, adds the zero point, and
// stores the first `count` lanes as int8.
class PackWriter {
 public:
#if !defined(INGOT_SIMD_X86)
  explicit PackWriter(const Requantizer& r)
      : zero_point_(vdupq_n_s16(static_cast<std::int16_t>(r.zero_point))),
        low_(vdup_n_s8(static_cast<std::int8_t>(r.low + r.zero_point))),
        high_(vdup_n_s8(static_cast<std::int8_t>(r.high + r.zero_point))) {}

  void operator()(std::int8_t* p, const Pack& x, std::uint32_t count) const {
    const int8x8_t bytes = vmin_s8(vmax_s8(narrow(x[0], x[1]), low_), high_);
    if (count >= kPackLanes) return vst1_s8(p, bytes);
    std::uint64_t word = vget_lane_u64(vreinterpret_u64_s8(bytes), 0);
    for (; count > 0; --count, word >>= 8) *p++ = static_cast<std::int8_t>(word);
  }

 private:
  int8x8_t narrow(I32 first, I32 second) const {
    return vqmovn_s16(
        vqaddq_s16(vcombine_s16(vqmovn_s32(first.v), vqmovn_s32(second.v)), zero_point_));
  }

  int16x8_t zero_point_;
  int8x8_t low_, high_;
#else
  explicit PackWriter(const Requantizer& r)
      : zero_point_(r.zero_point), low_(r.low), high_(r.high) {}

  void operator()(std::int8_t* p, const Pack& x, std::uint32_t count) const {
    INGOT_UNROLL
    for (std::uint32_t v = 0; v < kPackVectors; ++v) {
      if (v * kLanes < count)
        store(p + v * kLanes, at_most(at_least(x[v], low_), high_) + zero_point_,
              count - v * kLanes);
    }
  }

 private:
  I32 zero_point_, low_, high_;
#endif
};

// Sets up one `RightShiftRequantizer` for each whole vector of channels, starting at channel
// `first`. Returns true only if the shrinkers are usable: `r` must round twice, and every one of
// those channels must shift right by at least one bit.
inline bool find_shrinkers(const Requantizer& r, std::uint32_t first,
                           std::span<RightShiftRequantizer> shrinkers) {
  if (r.shifts == nullptr) return false;
  I32 enlarges = 0;
  for (RightShiftRequantizer& shrinker : shrinkers) {
    const I32 shift = r.per_channel ? load(r.shifts + first) : *r.shifts;
    shrinker = {r.per_channel ? load(r.multipliers + first) : *r.multipliers, I32(0) - shift};
    enlarges = enlarges | (I32(-1) < shift);
    first += kLanes;
  }
  return !is_any(enlarges);
}

// Calls `use(finish)` once. The function `finish(p, sums)` requantises a pack of sums for `count`
// channels, starting at channel `first`, and stores the results at `p`. It is the fastest
// implementation that is exact for those channels' scale factors.
template <typename Use>
[[gnu::always_inline]] inline void with_requantizer(const Requantizer& r, std::uint32_t first,
                                                    std::uint32_t count, Use use) {
  const PackWriter write(r);
  const auto apply = [&](auto scale, std::uint32_t lanes) {
    use([&](std::int8_t* p, Pack sums) {
      INGOT_UNROLL
      for (std::uint32_t v = 0; v < kPackVectors; ++v) sums[v] = scale(v, sums[v]);
      write(p, sums, lanes);
    });
  };
  if (std::array<RightShiftRequantizer, kPackVectors> shrink;
      count >= kPackLanes && find_shrinkers(r, first, shrink)) {
    if (r.low >= 0) return apply([&](std::uint32_t v, I32 x) { return shrink[v](x); }, kPackLanes);
#if !defined(INGOT_SIMD_X86)
    return apply([&](std::uint32_t v, I32 x) { return shrink[v].exactly(x); }, kPackLanes);
#endif
  }
  const std::uint32_t last = count > kLanes && kPackVectors > 1 ? kLanes : 0;
  const std::array<VectorRequantizer, 2> any{{{r, first, count}, {r, first + last, count - last}}};
  apply([&](std::uint32_t v, I32 x) { return any[v].scale(x); }, count);
}

}  // namespace ingot::simd::INGOT_ISA
