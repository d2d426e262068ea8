// Quantised int8 addition for Cortex-M, with the DSP extension or with Helium.
#include "kernels/simd/cortex_m.h"

#include "kernels/elementwise/loops.h"
#include "kernels/elementwise/variants.h"

#if defined(INGOT_DSP) || defined(INGOT_HELIUM)
namespace ingot::kernels::elementwise {
namespace {

// Scales a value as `Rounding.Twice` does. The factor's shift must not be positive, and the value's
// magnitude must be below 2^30.
struct Factor {
  explicit Factor(const Requantizer& r) : multiplier(*r.multipliers), bits(-*r.shifts) {}

#if defined(INGOT_HELIUM)
  int32x4_t operator()(int32x4_t x) const {
    x = vqrdmulhq_n_s32(x, multiplier);
    return bits == 0 ? x : vrshlq_n_s32(vaddq_s32(x, vshrq_n_s32(x, 31)), -bits);
  }
#else
  // SMMULR gives the rounded high word of a product, x * multiplier / 2^32, in one instruction.
  // Doubling `x` first turns that into the required x * multiplier / 2^31.
  std::int32_t operator()(std::int32_t x) const {
    asm("smmulr %0, %1, %2" : "=r"(x) : "r"(2 * x), "r"(multiplier));
    return bits == 0 ? x : (((x + (x >> 31)) >> (bits - 1)) + 1) >> 1;
  }
#endif

  std::int32_t multiplier;
  std::int32_t bits;
};

}  // namespace

std::uint32_t add_on_core(const Row& row) {
  const Quantized& q = *static_cast<const Quantized*>(row.context);
  const AddProblem problem{q.factors[0].shifts != nullptr,
                           row.strides[0] == 0 || row.strides[1] == 0};
  if (!core_variant_takes<kAddVariants>(problem)) return 0;
  const Factor first(q.factors[0]);
  const Factor second(q.factors[1]);
  const Factor both(q.factors[2]);
  const Requantizer last = q.factors[2];
  const std::int32_t a_zero_point = q.a_zero_point;
  const std::int32_t b_zero_point = q.b_zero_point;
  const auto* a = reinterpret_cast<const std::int8_t*>(row.inputs[0]);
  const auto* b = reinterpret_cast<const std::int8_t*>(row.inputs[1]);
  auto* output = reinterpret_cast<std::int8_t*>(row.output);
#if defined(INGOT_HELIUM)
  const std::uint32_t count = row.count / 4 * 4;
  const int32x4_t low = vdupq_n_s32(last.low);
  const int32x4_t high = vdupq_n_s32(last.high);
  for (const std::int8_t* end = a + count; a != end; a += 4, b += 4, output += 4) {
    const int32x4_t x =
        first(vshlq_n_s32(vsubq_n_s32(vldrbq_s32(a), a_zero_point), kSumHeadroomBits));
    const int32x4_t y =
        second(vshlq_n_s32(vsubq_n_s32(vldrbq_s32(b), b_zero_point), kSumHeadroomBits));
    vstrbq_s32(output, vaddq_n_s32(vminq_s32(vmaxq_s32(both(vaddq_s32(x, y)), low), high),
                                   last.zero_point));
  }
#else
  const std::uint32_t count = row.count;
  for (const std::int8_t* end = a + count; a != end;) {
    const std::int32_t sum = first((*a++ - a_zero_point) << kSumHeadroomBits) +
                             second((*b++ - b_zero_point) << kSumHeadroomBits);
    *output++ = static_cast<std::int8_t>(last.finish(both(sum)));
  }
#endif
  return count;
}

}  // namespace ingot::kernels::elementwise
#endif
