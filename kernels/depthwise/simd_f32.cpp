// The SIMD loops of float32 depthwise convolution. Each lane is one output channel. The choice of
// loop for a pixel depends only on the window and on which taps are inside the image, so running a
// step in bands gives the same bits as running it whole.
#include "kernels/depthwise/loops.h"
#include "kernels/simd/begin.h"

namespace ingot::kernels::depthwise::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

// Computes one vector of output channels, starting at channel `n`, for `kCount` neighbouring pixels
// and any window. The pixels share each load of weights, and their independent accumulators hide
// the multiply-add latency. `read(x)` loads the vector's inputs from the input pixel at `x`.
template <std::uint32_t kCount, typename Read>
void filter_vector(const FloatFilter& f, const Stretch& s, std::uint32_t pixel, std::uint32_t n,
                   std::uint32_t count, Read read) {
  const F32 bias = f.bias != nullptr ? load(f.bias + n, count) : 0.0F;
  F32 sums[kCount];
  INGOT_UNROLL
  for (F32& sum : sums) sum = bias;
  for (std::uint32_t y = s.tap_rows.begin; y < s.tap_rows.end; ++y) {
    std::size_t at = s.at(pixel, y, s.tap_columns.begin);
    const float* tap = f.tap(y, s.tap_columns.begin) + n;
    for (std::uint32_t x = s.tap_columns.size(); x > 0;
         --x, at += s.column_step, tap += f.outputs) {
      const F32 w = load(tap, count);
      INGOT_UNROLL
      for (std::uint32_t i = 0; i < kCount; ++i)
        sums[i] = multiply_add(read(f.image + at + i * s.pixel_step), w, sums[i]);
    }
  }
  INGOT_UNROLL
  for (std::size_t i = 0; i < kCount; ++i)
    store(f.output + (pixel + i) * f.outputs + n, at_most(at_least(sums[i], f.min), f.max), count);
}

template <std::uint32_t kCount>
[[gnu::flatten, gnu::noinline]] void filter_pixels(const FloatFilter& shared,
                                                   const Stretch& stretch, std::uint32_t pixel) {
  // The loops read local copies, which the output stores cannot alias.
  const FloatFilter f = shared;
  const Stretch s = stretch;
  if (f.multiplier == 1) {
    return for_each_vector(f.outputs, [&](std::uint32_t n, std::uint32_t count) {
      filter_vector<kCount>(f, s, pixel, n, count,
                            [&](const float* x) { return load(x + n, count); });
    });
  }
  for (std::uint32_t n = 0; n < f.outputs; n += kLanes) {
    std::array<std::int32_t, kLanes> sources;
    for (std::uint32_t i = 0; i < kLanes; ++i)
      sources[i] = static_cast<std::int32_t>(std::min(n + i, f.outputs - 1) / f.multiplier);
    filter_vector<kCount>(f, s, pixel, n, f.outputs - n, [&](const float* x) {
      std::array<float, kLanes> lanes;
      INGOT_UNROLL
      for (std::uint32_t i = 0; i < kLanes; ++i) lanes[i] = x[sources[i]];
      return load(lanes.data());
    });
  }
}

void filter_any(const FloatFilter& f, const fb::Window& window, Range pixels) {
  for_each_stretch(window, f.outputs / f.multiplier, pixels, [&](const Stretch& s) {
    std::uint32_t pixel = s.pixels.begin;
    for (; pixel + 4 <= s.pixels.end; pixel += 4) filter_pixels<4>(f, s, pixel);
    for (; pixel < s.pixels.end; ++pixel) filter_pixels<1>(f, s, pixel);
  });
}

// The arguments of `filter_line`: `count` consecutive pixels of one output row, and their inputs.
struct Line {
  const float* image;    // The start of the first image row under the window.
  const float* weights;  // The weights of the first tap in that row.
  std::size_t row_step;
  std::uint32_t width;  // The image's width in pixels.
  // The image column under the first output's first tap. A negative column wraps around.
  std::uint32_t column;
  float* output;
  std::uint32_t count;
};

// The fast loop for the common windows, which slides the window along one output row. The weights
// stay in registers. Each input is loaded once per output row, and is added to the accumulators of
// all the outputs (at most `kOpen`) whose windows cover it.
template <std::uint32_t kRows, std::uint32_t kTaps, std::uint32_t kStride>
[[gnu::flatten, gnu::noinline]] void filter_line(const FloatFilter& f, const Line& shared) {
  constexpr std::uint32_t kOpen = (kTaps + kStride - 1) / kStride;
  const Line line = shared;
  const std::size_t channels = f.outputs;
  const F32 min = f.min;
  const F32 max = f.max;
  for (std::size_t first = 0; first < channels; first += kLanes) {
    // The last vector may overlap the previous one and recompute some channels.
    const std::size_t n = std::min(first, channels - kLanes);
    F32 weights[kRows][kTaps];
    INGOT_UNROLL
    for (std::size_t i = 0; i < std::size_t{kRows} * kTaps; ++i)
      weights[i / kTaps][i % kTaps] = load(line.weights + i * channels + n);
    const F32 bias = f.bias != nullptr ? load(f.bias + n) : 0.0F;
    F32 sums[kOpen];  // The accumulators of the unfinished outputs, newest first.
    INGOT_UNROLL
    for (F32& sum : sums) sum = bias;
    const float* rows[kRows];
    INGOT_UNROLL
    for (std::size_t y = 0; y < kRows; ++y) rows[y] = line.image + y * line.row_step + n;

    std::uint32_t column = line.column;
    std::size_t at = static_cast<std::size_t>(static_cast<std::int32_t>(column)) * channels;
    const auto advance = [&](bool is_inside) {
      INGOT_UNROLL
      for (std::uint32_t age = kOpen - 1; age > 0; --age) sums[age] = sums[age - 1];
      sums[0] = bias;
      INGOT_UNROLL
      for (std::uint32_t x = 0; x < kStride; ++x, ++column, at += channels) {
        if (!is_inside && column >= line.width) continue;
        INGOT_UNROLL
        for (std::uint32_t y = 0; y < kRows; ++y) {
          const F32 input = load(rows[y] + at);
          INGOT_UNROLL
          for (std::uint32_t tap = x; tap < kTaps; tap += kStride)
            sums[tap / kStride] = multiply_add(input, weights[y][tap], sums[tap / kStride]);
        }
      }
    };
    float* output = line.output + n;
    const auto finish = [&](bool is_inside) {
      advance(is_inside);
      store(std::exchange(output, output + channels), at_most(at_least(sums[kOpen - 1], min), max));
    };
    for (std::uint32_t i = 1; i < kOpen; ++i) advance(false);
    std::uint32_t left = line.count;
    const std::uint32_t inside =
        column < line.width ? std::min((line.width - column) / kStride, left) : 0;
    for (std::uint32_t i = inside / kOpen; i > 0; --i, left -= kOpen)
      unrolled<kOpen>([&](auto /*turn*/) { finish(true); });
    for (; left > 0; --left) finish(false);
  }
}

using Slide = void (*)(const FloatFilter&, const Line&);

template <std::uint32_t kStride>
Slide find_slide(std::uint32_t rows, std::uint32_t taps) {
  if (taps == 3)
    return rows == 3   ? filter_line<3, 3, kStride>
           : rows == 2 ? filter_line<2, 3, kStride>
                       : nullptr;
  if (taps != 5) return nullptr;
  return rows == 5   ? filter_line<5, 5, kStride>
         : rows == 4 ? filter_line<4, 5, kStride>
         : rows == 3 ? filter_line<3, 5, kStride>
                     : nullptr;
}

void filter(const FloatFilter& f, const fb::Window& window, Range pixels) {
  const fb::Sweep& rows = window.rows();
  const fb::Sweep& columns = window.columns();
  if (f.multiplier != 1 || f.outputs < kLanes || columns.dilation() != 1 || columns.stride() > 2)
    return filter_any(f, window, pixels);
  const std::size_t row_elements = std::size_t{columns.input()} * f.outputs;
  while (pixels.size() != 0) {
    const Rectangle part = first_rectangle(window, pixels, columns.output());
    const Range taps = taps_within(rows, part.rows.begin);
    if (const Slide loop =
            (columns.stride() == 1 ? find_slide<1> : find_slide<2>)(taps.size(), columns.taps())) {
      const std::uint32_t row =
          part.rows.begin * rows.stride() + taps.begin * rows.dilation() - rows.before();
      loop(f, {.image = f.image + (std::size_t{part.image} * rows.input() + row) * row_elements,
               .weights = f.tap(taps.begin, 0),
               .row_step = rows.dilation() * row_elements,
               .width = columns.input(),
               .column = part.columns.begin * columns.stride() - columns.before(),
               .output = f.output + std::size_t{part.pixels.begin} * f.outputs,
               .count = part.pixels.size()});
    } else {
      filter_any(f, window, part.pixels);
    }
    pixels.begin = part.pixels.end;
  }
}

}  // namespace

constinit const FloatLoops kFloatLoops{filter};

}  // namespace ingot::kernels::depthwise::INGOT_ISA

INGOT_SIMD_END
