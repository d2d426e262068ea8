// The lanes are output channels. A few pixels go together, so that they share each load of weights
// and their sums do not wait for one another.
#include "kernels/depthwise/loops.h"
#include "kernels/simd/begin.h"
#include "kernels/simd/requantize.h"

namespace ingot::kernels::depthwise::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

constexpr std::uint32_t kPixels = 4;

// One vector of output channels, and what the two types do differently.
template <typename AnyFilter>
struct Channels;

template <>
struct Channels<FloatFilter> {
  using Vector = F32;

  Channels(const FloatFilter& f, std::uint32_t /*first*/, std::uint32_t /*count*/)
      : min(f.min), max(f.max) {}
  static F32 weights(F32 w) { return w; }
  static F32 add(F32 sums, F32 x, F32 w) { return multiply_add(x, w, sums); }
  F32 finish(F32 sums) const { return at_most(at_least(sums, min), max); }

  F32 min;
  F32 max;
};

template <>
struct Channels<Int8Filter> {
  using Vector = I32;

  Channels(const Int8Filter& f, std::uint32_t first, std::uint32_t count)
      : input_zero_point(f.input_zero_point),
        weight_zero_point(f.weight_zero_point),
        finish(f.requantize, first, count) {}
  I32 weights(I32 w) const { return w - weight_zero_point; }
  I32 add(I32 sums, I32 x, I32 w) const { return sums + multiply_short(x - input_zero_point, w); }

  I32 input_zero_point;
  I32 weight_zero_point;
  VectorRequantizer finish;
};

// `read(channels)` loads the inputs of the `count` output channels from `n` on.
template <std::uint32_t kCount, typename AnyFilter, typename Read>
void filter_vector(const AnyFilter& f, const Stretch& s, std::uint32_t pixel, std::uint32_t n,
                   std::uint32_t count, Read read) {
  using Vector = typename Channels<AnyFilter>::Vector;
  const Channels<AnyFilter> channels(f, n, count);
  const Vector bias = f.bias != nullptr ? load(f.bias + n, count) : Vector{};
  Vector sums[kCount];
  INGOT_UNROLL
  for (Vector& sum : sums) sum = bias;
  for (std::uint32_t y = s.tap_rows.begin; y < s.tap_rows.end; ++y) {
    std::size_t at = s.at(pixel, y, s.tap_columns.begin);
    const auto* tap = f.tap(y, s.tap_columns.begin) + n;
    for (std::uint32_t x = s.tap_columns.size(); x > 0; --x) {
      const Vector w = channels.weights(load(tap, count));
      INGOT_UNROLL
      for (std::uint32_t i = 0; i < kCount; ++i)
        sums[i] = channels.add(sums[i], read(f.image + at + i * s.pixel_step), w);
      at += s.column_step;
      tap += f.outputs;
    }
  }
  INGOT_UNROLL
  for (std::size_t i = 0; i < kCount; ++i)
    store(f.output + (pixel + i) * f.outputs + n, channels.finish(sums[i]), count);
}

template <std::uint32_t kCount, typename AnyFilter>
[[gnu::flatten, gnu::noinline]] void filter_pixels(const AnyFilter& shared, const Stretch& stretch,
                                                   std::uint32_t pixel) {
  // Copies, which the stores cannot alias.
  const AnyFilter f = shared;
  const Stretch s = stretch;
  std::uint32_t n = 0;
  for (; f.multiplier == 1 && n + kLanes <= f.outputs; n += kLanes)
    filter_vector<kCount>(f, s, pixel, n, kLanes, [&](const auto* x) { return load(x + n); });
  // The last few channels, and those that share an input, are loaded lane by lane.
  for (; n < f.outputs; n += kLanes) {
    std::array<std::uint32_t, kLanes> sources;
    for (std::uint32_t i = 0; i < kLanes; ++i)
      sources[i] = std::min(n + i, f.outputs - 1) / f.multiplier;
    filter_vector<kCount>(f, s, pixel, n, f.outputs - n, [&]<typename T>(const T* x) {
      std::array<T, kLanes> lanes;
      INGOT_UNROLL
      for (std::uint32_t i = 0; i < kLanes; ++i) lanes[i] = x[sources[i]];
      return load(lanes.data());
    });
  }
}

template <typename AnyFilter>
void filter(const AnyFilter& f, const Stretch& s) {
  for (std::uint32_t pixel = s.pixels.begin; pixel < s.pixels.end; pixel += kPixels) {
    with_constant<kPixels>(s.pixels.end - pixel,
                           [&]<std::uint32_t kCount>() { filter_pixels<kCount>(f, s, pixel); });
  }
}

}  // namespace

constinit const Loops kLoops{filter<FloatFilter>, filter<Int8Filter>};

}  // namespace ingot::kernels::depthwise::INGOT_ISA

INGOT_SIMD_END
