// The entries of quantized.fbs.
#pragma once

#include <ingot/kernel.h>

#include "kernels/elementwise/loops.h"

namespace ingot::kernels::elementwise {

template <QuantizedFunction kFunction>
struct QuantizedMap {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

struct Lookup {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::elementwise
