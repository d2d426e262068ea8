// The Fourier kernels' packs for the DSP extension and for Helium. Their operations are those of
// `Complex`.
#include "kernels/fft/complex.h"
#include "kernels/fft/stages.h"
#include "kernels/mcu/isa.h"

#if defined(INGOT_DSP) || defined(INGOT_HELIUM)
#include <arm_acle.h>
#if defined(INGOT_HELIUM)
#include <arm_mve.h>
#endif

namespace ingot::kernels::fft {
namespace {

using namespace portable;

// An int16 complex number in one register.
struct Halves {
  using Element = std::int16_t;
  static constexpr std::uint32_t kPoints = 1;

  std::int32_t v;

  static Halves load(const Element* p, std::uint32_t count = 2) {
    Halves x{static_cast<std::uint16_t>(*p)};
    if (count > 1) std::memcpy(&x.v, p, sizeof x.v);
    return x;
  }
  void store(Element* p, std::uint32_t /*count*/ = 2) const { std::memcpy(p, &v, sizeof v); }
  static Halves load_reversed(const Element* p) { return load(p); }
  void store_reversed(Element* p) const { store(p); }

  Halves operator+(Halves b) const { return {__sadd16(v, b.v)}; }
  Halves operator-(Halves b) const { return {__ssub16(v, b.v)}; }
  Halves plus_turned(Halves b) const { return {__sasx(v, b.v)}; }
  Halves minus_turned(Halves b) const { return {__ssax(v, b.v)}; }
  Halves conjugate() const { return low_and_high(v, __ssub16(0, v)); }

  Halves operator*(Halves w) const {
    return of_products(__smlsd(v, w.v, 1 << 14), __smladx(v, w.v, 1 << 14));
  }
  Halves scaled(Element factor) const {
    // A small factor can be doubled, which leaves each result in the upper half of its product.
    if (__builtin_constant_p(factor) != 0 && factor >= 0 && factor < 1 << 14) {
      const std::int32_t low = times_low(2 * factor, 1 << 15);
      std::int32_t high = times_high(2 * factor, 1 << 15);
      asm("pkhtb %0, %1, %2, asr #16" : "=r"(high) : "r"(high), "r"(low));
      return {high};
    }
    return of_products(times_low(factor, 1 << 14), times_high(factor, 1 << 14));
  }

  Halves half_sum(Halves b) const { return {__shadd16(v, b.v)}; }
  Halves half_mirrored(Halves b) const {
    return low_and_high(__shsub16(v, b.v), __shsub16(b.v, v));
  }

 private:
  std::int32_t times_low(std::int32_t factor, std::int32_t addend) const {
    asm("smlabb %0, %1, %2, %3" : "=r"(addend) : "r"(v), "r"(factor), "r"(addend));
    return addend;
  }
  std::int32_t times_high(std::int32_t factor, std::int32_t addend) const {
    asm("smlatb %0, %1, %2, %3" : "=r"(addend) : "r"(v), "r"(factor), "r"(addend));
    return addend;
  }
  static Halves low_and_high(std::int32_t low, std::int32_t high) {
    asm("pkhbt %0, %1, %2" : "=r"(low) : "r"(low), "r"(high));
    return {low};
  }
  static Halves of_products(std::int32_t real, std::int32_t imaginary) {
    asm("pkhbt %0, %1, %2, lsl #1" : "=r"(real) : "r"(real >> 15), "r"(imaginary));
    return {real};
  }
};

#if defined(INGOT_HELIUM)

// Two float complex numbers in a vector.
struct Floats {
  using Element = float;
  static constexpr std::uint32_t kPoints = 2;

  float32x4_t v;

  static Floats load(const float* p, std::uint32_t count = 4) {
    return {__builtin_constant_p(count) != 0 && count == 4 ? vldrwq_f32(p)
                                                           : vldrwq_z_f32(p, vctp32q(count))};
  }
  void store(float* p, std::uint32_t count = 4) const {
    if (count == 4) return vstrwq_f32(p, v);
    vstrwq_p_f32(p, v, vctp32q(count));
  }
  static Floats load_reversed(const float* p) {
    return {vldrwq_gather_shifted_offset_f32(p, kReversed)};
  }
  void store_reversed(float* p) const { vstrwq_scatter_shifted_offset_f32(p, kReversed, v); }

  Floats operator+(Floats b) const { return {vaddq_f32(v, b.v)}; }
  Floats operator-(Floats b) const { return {vsubq_f32(v, b.v)}; }
  Floats plus_turned(Floats b) const { return {vcaddq_rot90_f32(v, b.v)}; }
  Floats minus_turned(Floats b) const { return {vcaddq_rot270_f32(v, b.v)}; }
  Floats conjugate() const { return {vmulq_f32(v, kConjugate)}; }
  Floats operator*(Floats w) const { return {vcmlaq_rot90_f32(vcmulq_f32(v, w.v), v, w.v)}; }
  Floats scaled(float factor) const { return {vmulq_n_f32(v, factor)}; }
  Floats half_sum(Floats b) const { return (*this + b).scaled(0.5F); }
  Floats half_mirrored(Floats b) const { return {vmulq_f32((*this - b).v, kHalfConjugate)}; }

 private:
  static constexpr uint32x4_t kReversed{2, 3, 0, 1};
  static constexpr float32x4_t kConjugate{1, -1, 1, -1};
  static constexpr float32x4_t kHalfConjugate{0.5F, -0.5F, 0.5F, -0.5F};
};

#elif defined(__ARM_FP) && defined(__ARM_FEATURE_FMA)

// A float complex number, whose stages of radix 4 and whose split are in assembly. GCC would load
// and store each float on its own.
struct Floats : Complex<float> {
  Floats() = default;
  Floats(Complex<float> x) : Complex(x) {}  // NOLINT(google-explicit-constructor)

  static void join_fours(const Line<float>& line, const float* twiddles, std::uint32_t span) {
    const std::size_t apart = std::size_t{2} * span;
    const float* const end = line.output + std::size_t{2} * line.points;
    // Swapping inputs 1 and 3 turns the butterfly into its inverse.
    const std::size_t first = line.is_inverse ? 3 : 1;
    const std::size_t third = 4 - first;
    for (float* block = line.output; block != end; block += 4 * apart) {
      float *x0 = block, *x1 = block + apart, *x2 = x1 + apart, *x3 = x2 + apart;
      const float *y1 = block + first * apart, *y3 = block + third * apart;
      const float *w1 = twiddles + (first - 1) * apart, *w2 = twiddles + apart;
      const float* w3 = twiddles + (third - 1) * apart;
      std::uint32_t left = span;
      asm volatile(R"(
      1:  vldm %[y1]!, {s8-s9}
          vldm %[w1]!, {s10-s11}
          vldm %[x2], {s12-s13}
          vldm %[w2]!, {s14-s15}
          vmul.f32 s2, s8, s10
          vmul.f32 s3, s8, s11
          vmul.f32 s4, s12, s14
          vmul.f32 s5, s12, s15
          vfms.f32 s2, s9, s11
          vfma.f32 s3, s9, s10
          vfms.f32 s4, s13, s15
          vfma.f32 s5, s13, s14
          vldm %[y3]!, {s8-s9}
          vldm %[w3]!, {s10-s11}
          vldm %[x0], {s0-s1}
          vmul.f32 s6, s8, s10
          vmul.f32 s7, s8, s11
          vadd.f32 s12, s0, s4
          vadd.f32 s13, s1, s5
          vfms.f32 s6, s9, s11
          vfma.f32 s7, s9, s10
          vsub.f32 s14, s0, s4
          vsub.f32 s15, s1, s5
          vadd.f32 s8, s2, s6
          vadd.f32 s9, s3, s7
          vsub.f32 s10, s2, s6
          vsub.f32 s11, s3, s7
          vadd.f32 s0, s12, s8
          vadd.f32 s1, s13, s9
          vadd.f32 s2, s14, s11
          vsub.f32 s3, s15, s10
          vsub.f32 s4, s12, s8
          vsub.f32 s5, s13, s9
          vsub.f32 s6, s14, s11
          vadd.f32 s7, s15, s10
          vstm %[x0]!, {s0-s1}
          vstm %[x1]!, {s2-s3}
          vstm %[x2]!, {s4-s5}
          vstm %[x3]!, {s6-s7}
          subs %[left], #1
          bne 1b)"
                   : [x0] "+r"(x0), [x1] "+r"(x1), [x2] "+r"(x2), [x3] "+r"(x3), [y1] "+r"(y1),
                     [y3] "+r"(y3), [w1] "+r"(w1), [w2] "+r"(w2), [w3] "+r"(w3), [left] "+r"(left)
                   :
                   : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "cc", "memory");
    }
  }

  // The loop of `split`. `high` points past the first mirror image.
  // NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes through both.
  static void split_pairs(float* low, float* high, const float* twiddles, std::uint32_t count) {
    asm volatile(
        R"(
        vmov.f32 s12, #0.5
    1:  vldm %[low], {s0-s1}
        vldmdb %[high]!, {s2-s3}
        vldm %[twiddles]!, {s4-s5}
        vsub.f32 s6, s0, s2
        vadd.f32 s7, s1, s3
        vadd.f32 s8, s0, s2
        vsub.f32 s9, s1, s3
        vmul.f32 s10, s6, s4
        vmul.f32 s11, s6, s5
        vfms.f32 s10, s7, s5
        vfma.f32 s11, s7, s4
        vadd.f32 s0, s8, s10
        vadd.f32 s1, s9, s11
        vsub.f32 s2, s8, s10
        vsub.f32 s3, s11, s9
        vmul.f32 s0, s0, s12
        vmul.f32 s1, s1, s12
        vmul.f32 s2, s2, s12
        vmul.f32 s3, s3, s12
        vstm %[low]!, {s0-s1}
        vstm %[high], {s2-s3}
        subs %[count], #1
        bne 1b)"
        : [low] "+r"(low), [high] "+r"(high), [twiddles] "+r"(twiddles), [count] "+r"(count)
        :
        : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "cc", "memory");
  }
};

#else

using Floats = Complex<float>;

#endif

template <typename T>
using PackOf = std::conditional_t<std::is_floating_point_v<T>, Floats, Halves>;

}  // namespace

template <typename T, bool kHasOddRadices>
void transform_on_mcu(const Line<T>& line) {
  transform<PackOf<T>, kHasOddRadices>(line);
}
template <typename T>
std::uint32_t split_on_mcu(const Line<T>& line, const T* twiddles, std::uint32_t first) {
  return split<PackOf<T>>(line, twiddles, first);
}
template <typename T>
std::uint32_t merge_on_mcu(const Line<T>& line, const T* twiddles, std::uint32_t first) {
  return merge<PackOf<T>>(line, twiddles, first);
}

template void transform_on_mcu(const Line<float>&);
template void transform_on_mcu(const Line<std::int16_t>&);
template void transform_on_mcu<std::int16_t, false>(const Line<std::int16_t>&);
template std::uint32_t split_on_mcu(const Line<float>&, const float*, std::uint32_t);
template std::uint32_t split_on_mcu(const Line<std::int16_t>&, const std::int16_t*, std::uint32_t);
template std::uint32_t merge_on_mcu(const Line<float>&, const float*, std::uint32_t);
template std::uint32_t merge_on_mcu(const Line<std::int16_t>&, const std::int16_t*, std::uint32_t);

}  // namespace ingot::kernels::fft
#endif
