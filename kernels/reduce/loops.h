// The interface between the reduction kernels and their tuned inner loops. A line is the sequence
// of elements that reduces to one result.
#pragma once

#include <ingot/kernel.h>

#include <cstdint>

#include "kernels/math/operation.h"
#include "kernels/math/requantize.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::reduce {

// A reduction combines its elements in chunks of this size, and then combines the chunks' results.
// That keeps the rounding error of a long sum small.
inline constexpr std::uint32_t kChunk = 1024;

struct Loops {
  // Reduces `width` neighbouring lines to one result each. A line has `count` elements, which are
  // `stride` elements apart.
  void (*fold)(Operation operation, const float* lines, std::uint32_t count, std::uint32_t stride,
               std::uint32_t width, float* results);
  // Sums and requantises `width` neighbouring int8 lines, each of `count` elements that are
  // `stride` apart. Each accumulator starts at `start`.
  void (*sum_int8)(const std::int8_t* lines, std::uint32_t count, std::uint32_t stride,
                   std::uint32_t width, std::int32_t start, const Requantizer& requantize,
                   std::int8_t* results);
};
INGOT_VARIANTS(Loops, loops_for)

// One band of an int8 reduction. It covers `count` elements of each line, which are `stride` apart.
struct Int8Band {
  const std::int8_t* elements;
  std::uint32_t count;
  std::uint32_t stride;
  const std::int32_t* totals;  // The totals of the earlier bands, or null in the first band.
  std::int32_t offset;
};

// The Cortex-M inner loop. It sets `sums[line]` to the line's earlier total plus `band.offset` plus
// its elements in the band, wrapping on overflow. `sums` may be the same array as `band.totals`.
// Returns the first of `lines` that it did not process; the caller must finish from there.
std::uint32_t sum_on_mcu(const Int8Band& band, Range lines, std::int32_t* sums);
// Returns the sum of `count` neighbouring elements, which wraps.
std::uint32_t sum_run_on_mcu(const std::int8_t* x, std::uint32_t count);

}  // namespace ingot::kernels::reduce
