// The binary operation that the reduce, scan and scatter kernels use to accumulate elements.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/math/float_math.h"
#include "kernels/math/operation.h"

namespace ingot::simd::INGOT_ISA {

// Returns the result of `kOperation` on `a` and `b`. `T` is a float, a vector of floats or an
// integer, and integers wrap on overflow. kMean only adds, and leaves the division to the caller.
template <kernels::Operation kOperation, typename T>
T combine(T a, T b) {
  using kernels::Operation;
  if constexpr (std::is_integral_v<T>) {
    if (kOperation == Operation::kMin) return std::min(a, b);
    if (kOperation == Operation::kMax) return std::max(a, b);
    const auto x = static_cast<std::make_unsigned_t<T>>(a);
    const auto y = static_cast<std::make_unsigned_t<T>>(b);
    return static_cast<T>(kOperation == Operation::kProduct ? x * y : x + y);
  } else {
    if constexpr (kOperation == Operation::kMin) return minimum(a, b);
    if constexpr (kOperation == Operation::kMax) return maximum(a, b);
    return kOperation == Operation::kProduct ? a * b : a + b;
  }
}

}  // namespace ingot::simd::INGOT_ISA
