// The SIMD inner loops of float32 softmax and log-softmax.
#include "kernels/softmax/loops.h"
// begin.h switches on this instruction set, so it must follow the ordinary headers.
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/math/float_math.h"

namespace ingot::kernels::softmax::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Computes the softmax of one or several lines. If `kOneLine`, the SIMD lanes are consecutive
// elements of a single line. Otherwise each lane is a different line, starting from `first_line`.
template <bool kOneLine>
[[gnu::flatten]] void normalize_lanes(const Group& group, std::uint32_t first_line) {
  const float* x = group.input + first_line;
  float* y = group.output + first_line;
  const std::uint32_t size = group.count * group.stride;
  const std::uint32_t step = kOneLine ? kLanes : group.stride;
  const auto lanes = [&](std::uint32_t at) {
    return kOneLine ? size - at : group.width - first_line;
  };
  // Unused lanes are filled with minus infinity, which affects neither the maximum nor the sum.
  const auto input = [&](std::uint32_t at) {
    if (lanes(at) >= kLanes) return load(x + at);
    return select(first_lanes(lanes(at)), load(x + at, lanes(at)), -kInfinity);
  };

  // Two vectors at a time keep the processor busy, because each is one long chain of operations.
  const std::uint32_t paired = kOneLine ? size - size % (2 * kLanes) : 0;
  F32 largest = input(0);
  for (std::uint32_t at = 0; at < paired; at += 2 * kLanes)
    largest = at_least(largest, at_least(load(x + at), load(x + at + kLanes)));
  for (std::uint32_t at = paired; at < size; at += step) largest = at_least(largest, input(at));
  if constexpr (kOneLine) largest = largest_lane(largest);
  F32 sum = 0.0F;
  for (std::uint32_t at = 0; at < paired; at += 2 * kLanes) {
    const F32 first = decaying_exponential(load(x + at) - largest);
    const F32 second = decaying_exponential(load(x + at + kLanes) - largest);
    store(y + at, first);
    store(y + at + kLanes, second);
    sum = sum + (first + second);
  }
  for (std::uint32_t at = paired; at < size; at += step) {
    const F32 power = decaying_exponential(input(at) - largest);
    store(y + at, power, lanes(at));
    sum = sum + power;
  }
  if constexpr (kOneLine) sum = sum_of_lanes(sum);
  const F32 factor = group.log ? logarithm(sum) : F32(1.0F) / sum;
  const std::uint32_t scaled = group.log ? 0 : paired;
  for (std::uint32_t at = 0; at < scaled; at += kLanes) store(y + at, load(y + at) * factor);
  for (std::uint32_t at = scaled; at < size; at += step) {
    store(y + at, group.log ? input(at) - largest - factor : load(y + at, lanes(at)) * factor,
          lanes(at));
  }
}

void normalize(const Group& group) {
  if (group.stride == 1) return normalize_lanes<true>(group, 0);
  for (std::uint32_t line = 0; line < group.width; line += kLanes)
    normalize_lanes<false>(group, line);
}

// Computes the softmax of many short lines. It transposes `kLanes` lines at a time, so that each
// SIMD lane holds one line.
void normalize_short(const Group& group) {
  std::array<float, std::size_t{kShortLine} * kLanes> turned{};
  std::array<float, std::size_t{kShortLine} * kLanes> results;
  for (std::size_t first = 0; first < group.width; first += kLanes) {
    const std::size_t lines = std::min<std::size_t>(kLanes, group.width - first);
    for (std::size_t i = 0; i < group.count; ++i) {
      for (std::size_t line = 0; line < lines; ++line)
        turned[i * kLanes + line] = group.input[(first + line) * group.count + i];
    }
    normalize_lanes<false>({turned.data(), results.data(), group.count, kLanes, kLanes, group.log},
                           0);
    for (std::size_t i = 0; i < group.count; ++i) {
      for (std::size_t line = 0; line < lines; ++line)
        group.output[(first + line) * group.count + i] = results[i * kLanes + line];
    }
  }
}

}  // namespace

constinit const Loops kLoops{normalize, normalize_short};

}  // namespace ingot::kernels::softmax::INGOT_ISA

INGOT_SIMD_END
