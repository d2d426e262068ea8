// The inner loops of framing, power and filter banks for the DSP extension and for Helium.
#include <cstring>

#include "kernels/math/scalar.h"
#include "kernels/mcu/isa.h"
#include "kernels/spectrum/loops.h"

#if defined(INGOT_HELIUM)
#include <arm_mve.h>

namespace ingot::kernels::spectrum {
namespace {

// Calls `visit(at, mask)` for each vector of `count` elements.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_four(std::uint32_t count, Visit visit) {
  for (std::uint32_t at = 0; at < count; at += 4) visit(at, vctp32q(count - at));
}

}  // namespace

void multiply_on_mcu(const float* x, const float* window, std::uint32_t count, float* y) {
  for_each_four(count, [&](std::uint32_t at, mve_pred16_t mask) {
    vstrwq_p_f32(y + at, vmulq_f32(vldrwq_z_f32(x + at, mask), vldrwq_z_f32(window + at, mask)),
                 mask);
  });
}

std::int32_t add_up_on_mcu(const std::int16_t* x, std::uint32_t count) {
  std::int32_t sum = 0;
  for (std::uint32_t at = 0; at < count; at += 8)
    sum = vaddvaq_s16(sum, vldrhq_z_s16(x + at, vctp16q(count - at)));
  return sum;
}

void emphasize_on_mcu(const std::int16_t* x, const float* window, std::uint32_t count, float* y,
                      float mean, float emphasis) {
  for_each_four(count, [&](std::uint32_t at, mve_pred16_t mask) {
    const float32x4_t own = vsubq_n_f32(vcvtq_f32_s32(vldrhq_z_s32(x + at, mask)), mean);
    const float32x4_t before = vsubq_n_f32(vcvtq_f32_s32(vldrhq_z_s32(x + at - 1, mask)), mean);
    vstrwq_p_f32(y + at,
                 vmulq_f32(vfmaq_n_f32(own, before, -emphasis), vldrwq_z_f32(window + at, mask)),
                 mask);
  });
}

void power_on_mcu(const float* x, std::uint32_t count, float* y, bool takes_root) {
  const uint32x4_t firsts{0, 2, 4, 6};
  for_each_four(count, [&](std::uint32_t at, mve_pred16_t mask) {
    const float32x4_t real = vldrwq_gather_shifted_offset_z_f32(x + 2 * at, firsts, mask);
    const float32x4_t imaginary = vldrwq_gather_shifted_offset_z_f32(x + 2 * at + 1, firsts, mask);
    vstrwq_p_f32(y + at, vfmaq_f32(vmulq_f32(real, real), imaginary, imaginary), mask);
  });
  for (std::uint32_t i = 0; takes_root && i < count; ++i) y[i] = simd::square_root(y[i]);
}

void filter_on_mcu(const float* x, std::span<const fb::Filter> filters, const float* weights,
                   float* y) {
  for (const fb::Filter own : filters) {
    float32x4_t sums = vdupq_n_f32(0);
    for_each_four(own.count(), [&](std::uint32_t at, mve_pred16_t mask) {
      sums = vfmaq_f32(sums, vldrwq_z_f32(x + own.first() + at, mask),
                       vldrwq_z_f32(weights + at, mask));
    });
    *y++ = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    weights += own.count();
  }
}

}  // namespace ingot::kernels::spectrum

#elif defined(INGOT_DSP)
#include <arm_acle.h>

namespace ingot::kernels::spectrum {
namespace {

float fused(float a, float b, float c) {
#if defined(__ARM_FEATURE_FMA)
  return __builtin_fmaf(a, b, c);
#else
  return a * b + c;
#endif
}

// Calls `step(i)` for i = 0 to `kTurn` - 1 and then `advance(kTurn)`, as often as that fits in
// `count`. The rest goes one at a time.
template <std::uint32_t kTurn, typename Step, typename Advance>
[[gnu::always_inline]] inline void unroll(std::uint32_t count, Step step, Advance advance) {
  for (std::uint32_t left = count / kTurn; left != 0; --left, advance(kTurn)) {
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < kTurn; ++i) step(i);
  }
  for (std::uint32_t left = count % kTurn; left != 0; --left, advance(1)) step(0);
}

}  // namespace

void multiply_on_mcu(const float* x, const float* window, std::uint32_t count, float* y) {
  unroll<8>(
      count, [&](std::uint32_t i) { y[i] = x[i] * window[i]; },
      [&](std::uint32_t n) { x += n, window += n, y += n; });
}

std::int32_t add_up_on_mcu(const std::int16_t* x, std::uint32_t count) {
  std::int32_t sum = count % 2 != 0 ? *x++ : 0;
  unroll<4>(
      count / 2,
      [&](std::uint32_t i) {
        std::int32_t pair = 0;
        std::memcpy(&pair, x + 2 * i, sizeof pair);
        sum = __smlad(pair, 0x1'0001, sum);
      },
      [&](std::uint32_t n) { x += 2 * n; });
  return sum;
}

void emphasize_on_mcu(const std::int16_t* x, const float* window, std::uint32_t count, float* y,
                      float mean, float emphasis) {
  float before = static_cast<float>(x[-1]) - mean;
#if defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)
  // GCC would move, load and store each float on its own.
  if (std::uint32_t left = count / 4; left != 0) {
    std::int32_t first = 0, second = 0;
    asm volatile(R"(
    1:  ldrsh %[first], [%[x]], #2
        ldrsh %[second], [%[x]], #2
        vmov s4, s5, %[first], %[second]
        ldrsh %[first], [%[x]], #2
        ldrsh %[second], [%[x]], #2
        vmov s6, s7, %[first], %[second]
        vldm %[window]!, {s8-s11}
        vcvt.f32.s32 s4, s4
        vcvt.f32.s32 s5, s5
        vcvt.f32.s32 s6, s6
        vcvt.f32.s32 s7, s7
        vsub.f32 s12, s4, %[mean]
        vsub.f32 s4, s4, %[mean]
        vfms.f32 s4, %[before], %[emphasis]
        vsub.f32 %[before], s7, %[mean]
        vsub.f32 s5, s5, %[mean]
        vsub.f32 s6, s6, %[mean]
        vsub.f32 s7, s7, %[mean]
        vfms.f32 s7, s6, %[emphasis]
        vfms.f32 s6, s5, %[emphasis]
        vfms.f32 s5, s12, %[emphasis]
        vmul.f32 s4, s4, s8
        vmul.f32 s5, s5, s9
        vmul.f32 s6, s6, s10
        vmul.f32 s7, s7, s11
        vstm %[y]!, {s4-s7}
        subs %[left], #1
        bne 1b)"
                 : [x] "+r"(x), [window] "+r"(window), [y] "+r"(y), [left] "+r"(left),
                   [first] "+r"(first), [second] "+r"(second), [before] "+&t"(before)
                 : [mean] "t"(mean), [emphasis] "t"(emphasis)
                 : "d2", "d3", "d4", "d5", "d6", "cc", "memory");
    count %= 4;
  }
#endif
  for (; count != 0; --count) {
    const float own = static_cast<float>(*x++) - mean;
    *y++ = fused(-emphasis, before, own) * *window++;
    before = own;
  }
}

void power_on_mcu(const float* x, std::uint32_t count, float* y, bool takes_root) {
  std::uint32_t left = count;
#if defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)
  for (; left >= 4; left -= 4) {
    asm volatile(R"(
        vldm %[x]!, {s8-s15}
        vmul.f32 s4, s9, s9
        vmul.f32 s5, s11, s11
        vmul.f32 s6, s13, s13
        vmul.f32 s7, s15, s15
        vfma.f32 s4, s8, s8
        vfma.f32 s5, s10, s10
        vfma.f32 s6, s12, s12
        vfma.f32 s7, s14, s14
        vstm %[y]!, {s4-s7})"
                 : [x] "+r"(x), [y] "+r"(y)
                 :
                 : "d2", "d3", "d4", "d5", "d6", "d7", "memory");
  }
#endif
  for (; left != 0; --left, x += 2) *y++ = fused(x[0], x[0], x[1] * x[1]);
  for (float* at = y - count; takes_root && at != y; ++at) *at = simd::square_root(*at);
}

void filter_on_mcu(const float* x, std::span<const fb::Filter> filters, const float* weights,
                   float* y) {
  for (const fb::Filter own : filters) {
    const float* bins = x + own.first();
    float sum = 0;
    std::uint32_t count = own.count();
#if defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)
    for (; count >= 4; count -= 4) {
      asm volatile(R"(
          vldm %[bins]!, {s8-s11}
          vldm %[weights]!, {s12-s15}
          vfma.f32 %[sum], s8, s12
          vfma.f32 %[sum], s9, s13
          vfma.f32 %[sum], s10, s14
          vfma.f32 %[sum], s11, s15)"
                   : [bins] "+r"(bins), [weights] "+r"(weights), [sum] "+t"(sum)
                   :
                   : "d4", "d5", "d6", "d7", "memory");
    }
#endif
    for (; count != 0; --count) sum = fused(*bins++, *weights++, sum);
    *y++ = sum;
  }
}

}  // namespace ingot::kernels::spectrum
#endif
