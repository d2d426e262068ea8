#pragma once

#include <ingot/kernel.h>

#include <cstdint>

#include "kernels/math/operation.h"
#include "kernels/math/requantize.h"
#include "kernels/simd/dispatch.h"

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

// Part of some neighbouring lines of int8: `count` elements of each, `stride` apart.
struct Int8Band {
  const std::int8_t* elements;
  std::uint32_t count;
  std::uint32_t stride;
  const std::int32_t* totals;  // Null if there are none yet.
  std::int32_t offset;
};

// For Cortex-M: writes each line's total, plus the offset and the elements, and wraps. The sums
// may replace the totals. Says where the lines that it leaves begin.
std::uint32_t sum_on_core(const Int8Band& band, Range lines, std::int32_t* sums);

}  // namespace ingot::kernels::reduce
