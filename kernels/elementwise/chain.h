#pragma once

#include <ingot/kernel.h>

#include "kernels/elementwise/loops.h"

namespace ingot::kernels::elementwise {

// The arguments of chain.fbs.
inline constexpr std::uint8_t kRunning = 3;
inline constexpr std::uint8_t kFirstConstant = 4;

// The portable rows of `VectorFunctions`.
const RowFunction* portable_float_rows();

struct Chain {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::elementwise
