#pragma once

#include <ingot/kernel.h>

namespace ingot::kernels::reduce {

// For float or std::int8_t.
template <typename T>
struct Accumulate {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::reduce
