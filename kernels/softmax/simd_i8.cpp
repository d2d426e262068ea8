// The SIMD inner loops of int8 softmax.
#include "kernels/softmax/loops.h"
// begin.h switches on this instruction set, so it must follow the ordinary headers.
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/simd/requantize.h"

namespace ingot::kernels::softmax::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Looks up the exponentials of the `count` elements that start at `at`. The index is clamped so
// that unused lanes also read inside the table, though their values are meaningless.
I32 powers_at(const Int8Line& line, std::uint32_t at, std::uint32_t count) {
  return simd::INGOT_ISA::gather(line.powers,
                                 at_least(I32(line.largest) - load(line.input + at, count), 0));
}

std::int32_t largest_of(const Int8Line& line) {
  I32 largest = INT8_MIN;
  std::uint32_t at = 0;
  for (; at + kLanes <= line.count; at += kLanes)
    largest = at_least(largest, load(line.input + at));
  std::int32_t result = std::ranges::max(lanes_of(largest));
  for (; at < line.count; ++at) result = std::max<std::int32_t>(result, line.input[at]);
  return result;
}

[[gnu::flatten]] std::uint64_t sum_powers(const Int8Line& line) {
  // The number of elements that can be summed at a time without overflowing a 32-bit lane.
  constexpr std::uint32_t kChunk = kLanes << (kSumIntegerBits - 1);
  std::uint64_t total = 0;
  for (std::uint32_t first = 0; first < line.count; first += kChunk) {
    I32 sums = 0;
    for_each_vector(std::min(kChunk, line.count - first), [&](std::uint32_t at,
                                                              std::uint32_t count) {
      const I32 terms = shift_right_rounded(powers_at(line, first + at, count), kSumIntegerBits);
      sums = sums + (terms & first_lanes(count));
    });
    for (const std::int32_t sum : lanes_of(sums)) total += static_cast<std::uint32_t>(sum);
  }
  return total;
}

[[gnu::flatten]] void scale_powers(const Int8Line& line, const Requantizer& scalar) {
  const VectorRequantizer requantize(scalar, 0, kLanes);
  for_each_vector(line.count, [&](std::uint32_t at, std::uint32_t count) {
    store(line.output + at, requantize(powers_at(line, at, count)), count);
  });
}

}  // namespace

constinit const Int8Loops kInt8Loops{largest_of, sum_powers, scale_powers};

}  // namespace ingot::kernels::softmax::INGOT_ISA

INGOT_SIMD_END
