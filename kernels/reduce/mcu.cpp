// The Cortex-M inner loop for one band of an int8 sum. It accumulates neighbouring lines in
// registers, with four lines in each Helium vector or in each pair of DSP words.
#include "kernels/mcu/dsp.h"
#include "kernels/mcu/lanes.h"
#include "kernels/reduce/loops.h"

#if defined(INGOT_DSP) || defined(INGOT_HELIUM)
namespace ingot::kernels::reduce {

#if defined(INGOT_HELIUM)

namespace {

template <std::uint32_t kVectors>
std::uint32_t sum_vectors(const Int8Band band, Range lines, std::int32_t* sums) {
  for (; lines.size() >= 4 * kVectors; lines.begin += 4 * kVectors) {
    int32x4_t totals[kVectors];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kVectors; ++i) {
      totals[i] = band.totals != nullptr
                      ? vaddq_n_s32(vldrwq_s32(band.totals + lines.begin + 4 * i), band.offset)
                      : vdupq_n_s32(band.offset);
    }
    const std::int8_t* x = band.elements + lines.begin;
    for (std::uint32_t left = band.count; left > 0; --left, x += band.stride) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kVectors; ++i)
        totals[i] = vaddq_s32(totals[i], vldrbq_s32(x + 4 * i));
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kVectors; ++i) vstrwq_s32(sums + lines.begin + 4 * i, totals[i]);
  }
  return lines.begin;
}

}  // namespace

std::uint32_t sum_on_mcu(const Int8Band& band, Range lines, std::int32_t* sums) {
  lines.begin = sum_vectors<4>(band, lines, sums);
  return sum_vectors<1>(band, lines, sums);
}

std::uint32_t sum_run_on_mcu(const std::int8_t* x, std::uint32_t count) {
  std::int32_t sum = 0;
  for (std::uint32_t at = 0; at < count; at += 16)
    sum = vaddvaq_s8(sum, vldrbq_z_s8(x + at, vctp8q(count - at)));
  return static_cast<std::uint32_t>(sum);
}

#else

// With 128 added to each byte, one instruction sums four.
std::uint32_t sum_run_on_mcu(const std::int8_t* x, std::uint32_t count) {
  std::uint32_t sum = 0 - count / 4 * 512;
  for (; count >= 4; count -= 4, x += 4)
    sum = __usada8(static_cast<std::uint32_t>(mcu::four_bytes(x)) ^ 0x8080'8080, 0, sum);
  for (; count != 0; --count) sum += static_cast<std::uint32_t>(*x++);
  return sum;
}

std::uint32_t sum_on_mcu(const Int8Band& band, Range lines, std::int32_t* sums) {
  const auto* totals = reinterpret_cast<const std::uint32_t*>(band.totals);
  const auto offset = static_cast<std::uint32_t>(band.offset);
  for (; lines.size() >= 4; lines.begin += 4) {
    std::int32_t even = 0;
    std::int32_t odd = 0;
    const std::int8_t* x = band.elements + lines.begin;
    for (std::uint32_t left = band.count; left > 0; --left, x += band.stride) {
      even = mcu::even_bytes(mcu::four_bytes(x), even);
      odd = mcu::odd_bytes(mcu::four_bytes(x), odd);
    }
    const std::array<std::int32_t, 4> parts{static_cast<std::int16_t>(even),
                                            static_cast<std::int16_t>(odd), even >> 16, odd >> 16};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      sums[lines.begin + i] =
          static_cast<std::int32_t>((totals != nullptr ? totals[lines.begin + i] : 0) + offset +
                                    static_cast<std::uint32_t>(parts[i]));
    }
  }
  return lines.begin;
}

#endif

}  // namespace ingot::kernels::reduce
#endif
