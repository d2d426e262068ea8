// Declares the kernels that int16.fbs specifies.
#pragma once

#include <ingot/kernel.h>

#include "kernels/int16/loops.h"

namespace ingot::kernels::int16 {

// `T` is the type of the image and of the results.
template <typename T, typename Weight, bool kIsDepthwise>
struct Conv {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

struct Pool {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::int16
