// Declares the pairwise coupling kernel, which `PairwiseCoupling` in softmax.fbs specifies.
#pragma once

#include <ingot/kernel.h>

namespace ingot::kernels::softmax {

struct Pairs {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::softmax
