// The inner loop of int8 pooling for Cortex-M, with the DSP extension or with Helium.
#include "kernels/simd/cortex_m.h"

#include "kernels/pool/loops.h"

#if defined(INGOT_DSP) || defined(INGOT_HELIUM)
namespace ingot::kernels::pool {

std::array<std::int32_t, 4> fold_on_core(const std::int8_t* x, const Stretch& s,
                                         bool takes_largest) {
  const auto for_each_tap = [&](auto take) {
    const std::size_t step = s.column_step;
    for (std::uint32_t y = s.tap_rows.size(); y > 0; --y, x += s.row_step) {
      const std::int8_t* tap = x;
      for (std::uint32_t left = s.tap_columns.size(); left > 0; --left, tap += step) take(tap);
    }
  };
#if defined(INGOT_HELIUM)
  int32x4_t totals = vdupq_n_s32(takes_largest ? INT8_MIN : 0);
  if (takes_largest) {
    for_each_tap([&](const std::int8_t* tap) { totals = vmaxq_s32(totals, vldrbq_s32(tap)); });
  } else {
    for_each_tap([&](const std::int8_t* tap) { totals = vaddq_s32(totals, vldrbq_s32(tap)); });
  }
  std::array<std::int32_t, 4> lanes;
  vstrwq_s32(lanes.data(), totals);
  return lanes;
#else
  using namespace cortex_m;
  std::int32_t even = 0;
  std::int32_t odd = 0;
  if (takes_largest) {
    auto largest = static_cast<std::int32_t>(0x8080'8080);
    for_each_tap([&](const std::int8_t* tap) {
      std::int32_t difference = 0;
      asm("ssub8 %1, %0, %2\n sel %0, %0, %2"
          : "+r"(largest), "=&r"(difference)
          : "r"(four_bytes(tap))
          : "cc");
    });
    even = even_bytes(largest);
    odd = odd_bytes(largest);
  } else {
    for_each_tap([&](const std::int8_t* tap) {
      even = even_bytes(four_bytes(tap), even);
      odd = odd_bytes(four_bytes(tap), odd);
    });
  }
  return {static_cast<std::int16_t>(even), static_cast<std::int16_t>(odd), even >> 16, odd >> 16};
#endif
}

}  // namespace ingot::kernels::pool
#endif
