#pragma once

#include <cstdint>

#include "kernels/common/operation.h"
#include "kernels/common/requantize.h"
#include "kernels/simd/variants.h"

namespace ingot::kernels::reduce {

// A line is combined this many elements at a time, so that a long sum's rounding errors stay small.
inline constexpr std::uint32_t kChunk = 1024;

struct Loops {
  // Reduces `width` neighbouring lines, each of `count` elements `stride` apart.
  void (*fold)(Operation operation, const float* lines, std::uint32_t count, std::uint32_t stride,
               std::uint32_t width, float* results);
  // The same for quantised sums, each of which starts from `start`.
  void (*sum_int8)(const std::int8_t* lines, std::uint32_t count, std::uint32_t stride,
                   std::uint32_t width, std::int32_t start, const Requantizer& requantize,
                   std::int8_t* results);
};
INGOT_VARIANTS(Loops, loops_for)

}  // namespace ingot::kernels::reduce
