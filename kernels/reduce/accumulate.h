// Declares the kernels that run a reduction in bands, which accumulate.fbs specifies.
#pragma once

#include <ingot/kernel.h>

namespace ingot::kernels::reduce {

// The kernel for one band of a reduction. `T` is the element type, `float` or `std::int8_t`.
template <typename T>
struct Accumulate {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::reduce
