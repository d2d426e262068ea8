// Declares the int8 softmax and log-softmax kernels, which softmax.fbs specifies.
#pragma once

#include <ingot/kernel.h>

namespace ingot::kernels::softmax {

struct Int8Softmax {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

struct Int8LogSoftmax {
  static bool measure(std::span<const std::byte> params, Footprint& footprint);
  static std::uint32_t count_tiles(const Call& call);
  static Status run(const Call& call, Range tiles);
};

}  // namespace ingot::kernels::softmax
