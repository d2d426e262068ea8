// Declares the embedding bag kernels, which bags.fbs specifies.
#pragma once

#include <ingot/kernel.h>

#include "kernels/math/float16.h"

namespace ingot::kernels::gather {

template <typename Element, typename Index>
struct Bags {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::gather
