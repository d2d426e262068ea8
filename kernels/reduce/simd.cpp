// The SIMD inner loops of the float32 reductions and of the quantised int8 sum.
#include "kernels/reduce/loops.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/reduce/chunks.h"
#include "kernels/simd/requantize.h"

namespace ingot::kernels::reduce::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Reduces one contiguous line of at least `kLanes` elements. It first combines whole vectors lane
// by lane, and then combines the lanes and any leftover elements.
template <Operation kOperation>
float fold_line(const float* line, std::uint32_t count) {
  const F32 vector = fold_in_chunks(
      count / kLanes, [&](std::size_t i) { return load(line + i * kLanes); },
      combine<kOperation, F32>);
  if constexpr (kOperation == Operation::kSum) {
    const std::uint32_t left = count % kLanes;
    return sum_of_lanes(left == 0 ? vector : vector + load(line + count - left, left));
  }
  std::array<float, 2 * kLanes> rest;
  store(rest.data(), vector);
  std::copy(line + count / kLanes * kLanes, line + count, rest.begin() + kLanes);
  F32 total = rest[0];
  for (std::uint32_t i = 1; i < kLanes + count % kLanes; ++i)
    total = combine<kOperation, F32>(total, rest[i]);
  return lanes_of(total)[0];
}

template <Operation kOperation>
[[gnu::flatten]] void fold_lines(const float* lines, std::uint32_t count, std::uint32_t stride,
                                 std::uint32_t width, float* results) {
  if (stride == 1 && count >= kLanes) {
    *results = fold_line<kOperation>(lines, count);
    return;
  }
  for (std::uint32_t j = 0; j < width; j += kLanes) {
    const auto element = [&](std::size_t i) { return load(lines + i * stride + j, width - j); };
    store(results + j, fold_in_chunks(count, element, combine<kOperation, F32>), width - j);
  }
}

void fold(Operation operation, const float* lines, std::uint32_t count, std::uint32_t stride,
          std::uint32_t width, float* results) {
  const auto function = operation == Operation::kMin       ? fold_lines<Operation::kMin>
                        : operation == Operation::kMax     ? fold_lines<Operation::kMax>
                        : operation == Operation::kProduct ? fold_lines<Operation::kProduct>
                                                           : fold_lines<Operation::kSum>;
  function(lines, count, stride, width, results);
  for (std::uint32_t j = 0; j < width && operation == Operation::kMean; ++j)
    results[j] /= static_cast<float>(count);
}

[[gnu::flatten]] void sum_int8(const std::int8_t* lines, std::uint32_t count, std::uint32_t stride,
                               std::uint32_t width, std::int32_t start, const Requantizer& scalar,
                               std::int8_t* results) {
  const VectorRequantizer requantize(scalar, 0, kLanes);
  for_each_vector(width, [&](std::uint32_t j, std::uint32_t lanes) {
    I32 totals = start;
    if (stride == 1) {
      I32 parts = 0;
      for_each_vector(
          count, [&](std::uint32_t i, std::uint32_t n) { parts = parts + load(lines + i, n); });
      for (const std::int32_t part : lanes_of(parts)) totals = totals + part;
    } else {
      for (std::size_t i = 0; i < count; ++i) totals = totals + load(lines + i * stride + j, lanes);
    }
    store(results + j, requantize(totals), lanes);
  });
}

}  // namespace

constinit const Loops kLoops{fold, sum_int8};

}  // namespace ingot::kernels::reduce::INGOT_ISA

INGOT_SIMD_END
