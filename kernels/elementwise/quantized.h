// Declares the kernels that quantized.fbs specifies, and defines a fixed-point function on int32.
#pragma once

#include <ingot/kernel.h>

#include "kernels/elementwise/loops.h"
#include "kernels/math/fixed_math.h"

namespace ingot::kernels::elementwise {

template <QuantizedFunction kFunction>
struct QuantizedMap {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

inline constexpr int kSquareHeadroomBits = 7;

// A quantised function that uses `Rounding.Twice`. `a` and `b` have had their zero points
// subtracted, and the result does not yet include the output's zero point.
using TwiceRounded = std::int32_t (*)(const Quantized& q, std::int32_t a, std::int32_t b);
std::int32_t squared_difference(const Quantized& q, std::int32_t a, std::int32_t b);
std::int32_t quotient(const Quantized& q, std::int32_t a, std::int32_t b);

// The kernel for a quantised int8 function that has no tuned variant.
template <TwiceRounded kFunction>
struct PortableQuantizedMap {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

// Returns x * 2^shift / sqrt(square) in fixed-point arithmetic. A `square` below 1 is treated as 1.
inline std::int32_t over_root(std::int32_t x, std::int32_t square, std::int32_t shift) {
  const fixed::Factor root = fixed::reciprocal_root(square);
  return scale_rounding_twice(x, root.multiplier,
                              root.shift + std::clamp<std::int32_t>(shift, -64, 64));
}

struct Lookup {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::elementwise
