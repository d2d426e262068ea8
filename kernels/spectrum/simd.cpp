// The SIMD inner loops of framing, power and filter banks.
#include "kernels/spectrum/loops.h"
// Everything below is compiled for this instruction set.
#include "kernels/simd/begin.h"

namespace ingot::kernels::spectrum::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

[[gnu::flatten]] void multiply(const float* x, const float* window, std::uint32_t count, float* y) {
  for_each_vector(count, [&](std::uint32_t at, std::uint32_t lanes) {
    store(y + at, load(x + at, lanes) * load(window + at, lanes), lanes);
  });
}

[[gnu::flatten]] std::int32_t add_up(const std::int16_t* x, std::uint32_t count) {
  I32 sums = 0;
  for_each_vector(
      count, [&](std::uint32_t at, std::uint32_t lanes) { sums = sums + load(x + at, lanes); });
  return add_lanes(sums);
}

[[gnu::flatten]] void emphasize(const std::int16_t* x, const float* window, std::uint32_t count,
                                float* y, float mean, float emphasis) {
  for_each_vector(count, [&](std::uint32_t at, std::uint32_t lanes) {
    const F32 own = to_float(load(x + at, lanes)) - mean;
    const F32 before = to_float(load(x + at - 1, lanes)) - mean;
    store(y + at, (own - before * emphasis) * load(window + at, lanes), lanes);
  });
}

[[gnu::flatten]] void power(const float* x, std::uint32_t count, float* y, bool takes_root) {
  for_each_vector(count, [&](std::uint32_t at, std::uint32_t lanes) {
    const float* pairs = x + std::size_t{2} * at;
    const F32 low = load(pairs, 2 * lanes);
    const F32 high = 2 * lanes > kLanes ? load(pairs + kLanes, 2 * lanes - kLanes) : F32(0.0F);
    const F32 squares = sum_pairs(low * low, high * high);
    store(y + at, takes_root ? square_root(squares) : squares, lanes);
  });
}

[[gnu::flatten]] void filter(const float* x, std::span<const fb::Filter> filters,
                             const float* weights, float* y) {
  for (const fb::Filter own : filters) {
    F32 sums = 0.0F;
    for_each_vector(own.count(), [&](std::uint32_t at, std::uint32_t lanes) {
      sums = multiply_add(load(x + own.first() + at, lanes), load(weights + at, lanes), sums);
    });
    *y++ = sum_of_lanes(sums);
    weights += own.count();
  }
}

}  // namespace

constinit const Loops kLoops{multiply, add_up, emphasize, power, filter};

}  // namespace ingot::kernels::spectrum::INGOT_ISA

INGOT_SIMD_END
