// The inner loops of the int16 kernels on a microcontroller, other than the dot products.
#include <cstring>

#include "kernels/int16/loops.h"
#include "kernels/mcu/factor.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::int16 {
namespace {

mcu::Ints hold_shifts(mcu::Ints shifts) {
#if defined(INGOT_HELIUM)
  return mcu::clamp(shifts, mcu::spread(kLeastNarrowShift), mcu::spread(62));
#else
  return std::clamp<std::int32_t>(shifts, kLeastNarrowShift, 62);
#endif
}

// Returns `sums` times `multipliers` over 2^(32 + `bits`), rounded. `bits` is from 1 to 30.
template <bool kToEven>
mcu::Ints scale_high_word(mcu::Ints sums, mcu::Ints multipliers, mcu::Ints bits) {
  // A tie has a low word of zero. Taking 1 from such a product changes only a tie's result.
#if defined(INGOT_HELIUM)
  mcu::Ints high = vmulhq_s32(sums, multipliers);
  if constexpr (kToEven) {
    const mcu::Ints is_even = vbicq_s32(mcu::spread(1), vshlq_s32(high, vnegq_s32(bits)));
    const mcu::Ints is_inexact = vreinterpretq_s32_u32(
        vminq_u32(vreinterpretq_u32_s32(vmulq_s32(sums, multipliers)), vdupq_n_u32(1)));
    high = vsubq_s32(high, vbicq_s32(is_even, is_inexact));
  }
  return vrshlq_s32(high, vnegq_s32(bits));
#else
  const std::int64_t product = std::int64_t{sums} * multipliers;
  auto high = static_cast<std::int32_t>(product >> 32);
  if constexpr (kToEven)
    high -= ~(high >> bits) & std::int32_t{static_cast<std::uint32_t>(product) == 0};
  high >>= bits - 1;
  return high - (high >> 1);
#endif
}

}  // namespace

template <bool kToEven>
[[gnu::flatten]] void scale_on_mcu(const Scaling& s, const Block<std::int32_t>& block) {
  const mcu::Ints low = mcu::spread(s.limits.min - s.limits.zero_point);
  const mcu::Ints high = mcu::spread(s.limits.max - s.limits.zero_point);
  const std::int32_t zero_point = s.limits.zero_point;
  const std::size_t stride = s.stride;
  std::size_t n = block.channels.begin;
  mcu::for_each_vector(block.channels.size(), [&](auto lanes) {
    const auto own = [&](const std::int32_t* all) {
      return s.step != 0 ? lanes.load(all + n) : mcu::spread(*all);
    };
    const mcu::Ints bias = s.bias != nullptr
                               ? lanes.load(static_cast<const std::int32_t*>(s.bias) + n)
                               : mcu::spread(0);
    const mcu::Ints multipliers = own(s.multipliers);
    const mcu::Ints bits = mcu::plus(hold_shifts(own(s.shifts)), -32);
    const std::int32_t* sums = block.sums + (n - block.channels.begin);
    std::int16_t* result = s.output + block.first_pixel * stride + n;
    for (std::uint32_t left = block.rows;; sums += kBlockColumns, result += stride) {
      const mcu::Ints y =
          scale_high_word<kToEven>(mcu::add_wrapping(lanes.load(sums), bias), multipliers, bits);
      lanes.store(result, mcu::plus(mcu::clamp(y, low, high), zero_point));
      if (--left == 0) break;
    }
    n += mcu::kLanes;
  });
}

template void scale_on_mcu<false>(const Scaling&, const Block<std::int32_t>&);
template void scale_on_mcu<true>(const Scaling&, const Block<std::int32_t>&);

[[gnu::flatten]] void sum_taps_on_mcu(const Taps& shared) {
  Taps t = shared;
  mcu::for_each_vector(t.count, [&](auto lanes) {
    mcu::Ints sum = mcu::spread(0);
    for (std::size_t left = t.taps, at = 0; left != 0; --left, at += t.stride)
      sum += lanes.load(t.patch + at) * lanes.load(t.weights + at);
    mcu::put(lanes, t.sums, sum);
    t.patch += mcu::kLanes;
    t.weights += mcu::kLanes;
  });
}

[[gnu::flatten]] void fold_on_mcu(const Fold& shared) {
  Fold f = shared;
  mcu::for_each_vector(f.count, [&](auto lanes) {
    mcu::Ints total = lanes.load(f.totals);
    const auto each_tap = [&](auto join) {
      for (std::size_t left = f.taps, at = 0; left != 0; --left, at += f.stride)
        total = join(total, lanes.load(f.inputs + at));
    };
    f.takes_max ? each_tap(mcu::larger) : each_tap(mcu::add_wrapping);
    mcu::put(lanes, f.totals, total);
    f.inputs += mcu::kLanes;
  });
}

template <Function kFunction>
[[gnu::flatten]] bool combine_on_mcu(const elementwise::Row& shared) {
  const elementwise::Row row = shared;
  const Factors f = *static_cast<const Factors*>(row.context);
  const mcu::Factor first(f.multipliers[0], f.shifts[0]);
  const mcu::Factor second(f.multipliers[1], f.shifts[1]);
  const mcu::Factor last(f.multipliers[2], f.shifts[2]);
  const mcu::Ints low = mcu::spread(f.limits.min - f.limits.zero_point);
  const mcu::Ints high = mcu::spread(f.limits.max - f.limits.zero_point);
  std::size_t at = 0;
  mcu::for_each_vector(row.count, [&](auto lanes) {
    const auto input = [&](std::size_t i) {
      const auto* x = reinterpret_cast<const std::int16_t*>(row.inputs[i]);
      return row.strides[i] != 0 ? lanes.load(x + at) : mcu::spread(*x);
    };
    mcu::Ints y;
    if constexpr (kFunction == Function::kMul) {
      y = input(0) * input(1);
    } else {
      const mcu::Ints a = first.shrink(input(0) << kHeadroomBits);
      const mcu::Ints b = second.shrink(input(1) << kHeadroomBits);
      y = kFunction == Function::kAdd ? a + b : a - b;
    }
    lanes.store(reinterpret_cast<std::int16_t*>(row.output) + at,
                mcu::plus(mcu::clamp(last(y), low, high), f.limits.zero_point));
    at += mcu::kLanes;
  });
  return true;
}

template bool combine_on_mcu<Function::kAdd>(const elementwise::Row&);
template bool combine_on_mcu<Function::kSub>(const elementwise::Row&);
template bool combine_on_mcu<Function::kMul>(const elementwise::Row&);

template <typename In, typename Out>
[[gnu::flatten]] void rescale_on_mcu(const fb::Int16Rescale& p, const In* x, std::uint32_t count,
                                     Out* y) {
  const mcu::Factor factor(p.multiplier(), p.shift());
  const std::int32_t before = p.input_zero_point(), after = p.zero_point();
  const mcu::Ints low = mcu::spread(p.min() - after), high = mcu::spread(p.max() - after);
  mcu::for_each_vector(count, [&](auto lanes) {
    lanes.store(y,
                mcu::plus(mcu::clamp(factor(mcu::plus(lanes.load(x), -before)), low, high), after));
    x += mcu::kLanes;
    y += mcu::kLanes;
  });
}

template void rescale_on_mcu(const fb::Int16Rescale&, const std::int16_t*, std::uint32_t,
                             std::int16_t*);
template void rescale_on_mcu(const fb::Int16Rescale&, const std::int8_t*, std::uint32_t,
                             std::int16_t*);
template void rescale_on_mcu(const fb::Int16Rescale&, const std::int16_t*, std::uint32_t,
                             std::int8_t*);

#if defined(INGOT_HELIUM)

void interpolate_on_mcu(const std::int16_t* table, const std::int16_t* x, std::uint32_t count,
                        std::int16_t* y) {
  for (std::uint32_t at = 0; at < count; at += 8) {
    const mve_pred16_t mask = vctp16q(count - at);
    const uint16x8_t shifted =
        vaddq_n_u16(vreinterpretq_u16_s16(vldrhq_z_s16(x + at, mask)), 0x8000);
    const uint16x8_t cells = vshrq_n_u16(shifted, 7);
    const int16x8_t below = vldrhq_gather_shifted_offset_s16(table, cells);
    const int16x8_t slopes = vsubq_s16(vldrhq_gather_shifted_offset_s16(table + 1, cells), below);
    const int16x8_t fractions = vreinterpretq_s16_u16(vshrq_n_u16(vshlq_n_u16(shifted, 9), 1));
    vstrhq_p_s16(y + at, vaddq_s16(below, vqrdmulhq_s16(slopes, fractions)), mask);
  }
}

#elif defined(INGOT_DSP)

// One load brings both entries, and one subtraction leaves their difference in the top half.
void interpolate_on_mcu(const std::int16_t* table, const std::int16_t* x, std::uint32_t count,
                        std::int16_t* y) {
  const std::int16_t* const middle = table + 256;
  for (const std::int16_t* const end = x + count; x != end;) {
    const std::int32_t input = *x++;
    std::uint32_t pair = 0;
    std::memcpy(&pair, middle + (input >> 7), sizeof pair);
    const std::int32_t rise =
        __smlatb(static_cast<std::int32_t>(pair - (pair << 16)), input & 127, 64);
    *y++ = static_cast<std::int16_t>(pair + static_cast<std::uint32_t>(rise >> 7));
  }
}

#endif

}  // namespace ingot::kernels::int16
#endif
