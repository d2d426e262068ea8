// Declares the chain kernel, which chain.fbs specifies.
#pragma once

#include <ingot/kernel.h>

#include "kernels/elementwise/loops.h"

namespace ingot::kernels::elementwise {

// The argument selectors of `fb::Link`. `kRunning` selects the previous link's result, lower values
// select inputs, and values from `kFirstConstant` up select constants.
inline constexpr std::uint8_t kRunning = 3;
inline constexpr std::uint8_t kFirstConstant = 4;

// Returns an array with the portable row function of each of `VectorFunctions`, in order.
const RowFunction* portable_float_rows();

struct Chain {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::elementwise
