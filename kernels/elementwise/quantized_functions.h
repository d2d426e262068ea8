// Quantised add, subtract, multiply and PReLU, as quantized.fbs specifies them. The template works
// on one int32 or on a vector of int32.
#pragma once

#include "kernels/elementwise/loops.h"
#include "kernels/math/float_math.h"

namespace ingot::kernels::elementwise::INGOT_ISA {

// Applies `kFunction` to `a` and `b`, whose zero points must already be subtracted, and returns the
// final int8 value. `Factor` is `Requantizer` or `VectorRequantizer`, with a single scale.
template <QuantizedFunction kFunction, typename Factor, typename I>
I apply_quantized(const Quantized& q, const std::array<Factor, 3>& f, I a, I b) {
  using namespace simd::INGOT_ISA;
  if constexpr (kFunction == QuantizedFunction::kMul) {
    return f[2].finish(f[2].scale(multiply_short(a, b)));
  } else if constexpr (kFunction == QuantizedFunction::kPrelu) {
    return f[2].finish(select(a < 0, f[2].scale(multiply_short(a, b)), f[0].scale(a)));
  } else {
    constexpr bool kAdds = kFunction == QuantizedFunction::kAdd;
    if (q.factors[0].shifts == nullptr) {
      const auto x = to_float(a) * from_bits(*q.factors[0].multipliers);
      const auto y = to_float(b) * from_bits(*q.factors[1].multipliers);
      return f[2].finish(round_small(kAdds ? x + y : x - y));
    }
    const I x = f[0].scale(a << kSumHeadroomBits);
    const I y = f[1].scale(b << kSumHeadroomBits);
    return f[2].finish(f[2].scale(kAdds ? x + y : x - y));
  }
}

}  // namespace ingot::kernels::elementwise::INGOT_ISA
