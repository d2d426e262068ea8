// Int8 depthwise convolution on a microcontroller, for any window. A few neighbouring channels of
// one output pixel are accumulated in registers. The loops visit only the taps that are inside the
// image, one `Stretch` at a time, so they never test for padding.
#include "kernels/depthwise/loops.h"
#include "kernels/mcu/dsp.h"
#include "kernels/mcu/lanes.h"
#include "kernels/mcu/output.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::depthwise {
namespace {

using namespace mcu;

// The rectangle of taps that are inside the image for one stretch. The steps are strides in
// elements: `x_` for the image and `w_` for the weights.
struct Taps {
  std::uint32_t rows;
  std::uint32_t columns;
  std::size_t x_step;
  std::size_t x_row_step;
  std::size_t w_step;
  std::size_t w_row_step;
};

// Calls `sums.add(input, weight)` for each tap. A `kColumns` of zero handles any window. Any other
// value unrolls a row of that many taps, whose stride must be the same in the image and the
// weights.
template <std::uint32_t kColumns, typename Accumulator>
[[gnu::always_inline]] inline void add_taps(const Taps& t, const std::int8_t* x,
                                            const std::int8_t* w, Accumulator& sums) {
  if constexpr (kColumns == 0 && requires { sums.add_window(t, x, w); })
    return sums.add_window(t, x, w);
  for (std::uint32_t rows = t.rows; rows != 0;
       --rows, x = stepped(x, t.x_row_step), w += t.w_row_step) {
    if constexpr (kColumns != 0) {
#pragma GCC unroll 3
      for (std::size_t i = 0; i < kColumns; ++i) sums.add(x + i * t.w_step, w + i * t.w_step);

    } else {
      const std::int8_t* input = x;
      const std::int8_t* weight = w;
      std::uint32_t left = t.columns;
      do {
        sums.add(input, weight);
        input = stepped(input, t.x_step);
        weight += t.w_step;
      } while (--left != 0);
    }
  }
}

// `Channels` accumulates kWidth neighbouring channels. Without `kHasZeroPoint`, the weights' zero
// point must be 0. `SomeChannels` accumulates those that it cannot take: the last few, and all the
// channels of a filter with a multiplier.
#if defined(INGOT_HELIUM)

constexpr std::uint32_t kWidth = 8;
constexpr std::uint32_t kSomeWidth = 8;

template <bool kHasZeroPoint>
class Channels {
 public:
  explicit Channels(const Int8Filter& f)
      : x_offset_(static_cast<std::int16_t>(-f.input_zero_point)),
        w_offset_(static_cast<std::int16_t>(-f.weight_zero_point)) {}

  void add(const std::int8_t* x, const std::int8_t* w) { add(vldrbq_s16(x), vldrbq_s16(w)); }
  void store(std::int32_t* sums) const {
    const int32x4x2_t both{{even_, odd_}};
    vst2q_s32(sums, both);
  }

 protected:
  void add(int16x8_t x, int16x8_t w) {
    x = vaddq_n_s16(x, x_offset_);
    if constexpr (kHasZeroPoint) w = vaddq_n_s16(w, w_offset_);
    even_ = vaddq_s32(even_, vmullbq_int_s16(x, w));
    odd_ = vaddq_s32(odd_, vmulltq_int_s16(x, w));
  }

 private:
  std::int16_t x_offset_;
  std::int16_t w_offset_;
  int32x4_t even_ = vdupq_n_s32(0);
  int32x4_t odd_ = vdupq_n_s32(0);
};

class SomeChannels : public Channels<true> {
 public:
  SomeChannels(const Int8Filter& f, std::uint32_t turn, std::uint32_t count)
      : Channels(f), mask_(vctp16q(count)) {
    // Each lane's input is this many channels after that of the first lane. The product is a
    // division, which is exact for these few lanes once a larger multiplier is taken as 8.
    const std::uint32_t multiplier = std::min(f.multiplier, kSomeWidth);
    const std::uint32_t start = turn - std::min(turn, f.multiplier - multiplier);
    offsets_ =
        vmulq_n_u16(vidupq_n_u16(start, 1), static_cast<std::uint16_t>(255 / multiplier + 1)) >> 8;
  }

  void add(const std::int8_t* x, const std::int8_t* w) {
    Channels::add(vldrbq_gather_offset_z_s16(x, offsets_, mask_), vldrbq_z_s16(w, mask_));
  }

 private:
  mve_pred16_t mask_;
  uint16x8_t offsets_;
};

#else

constexpr std::uint32_t kSomeWidth = 1;

template <bool kHasZeroPoint>
class OneChannel {
 public:
  explicit OneChannel(const Int8Filter& f, std::uint32_t /*turn*/ = 0, std::uint32_t /*count*/ = 1)
      : x_zero_point_(f.input_zero_point), w_zero_point_(f.weight_zero_point) {}

  void add(const std::int8_t* x, const std::int8_t* w) {
    sum_ = add_wrapping(sum_, (*x - x_zero_point_) * (*w - (kHasZeroPoint ? w_zero_point_ : 0)));
  }
#if defined(__thumb__) && !defined(__thumb2__)
  // GCC would keep the sum on the stack, though a Cortex-M0 can add to its high registers.
  void add_window(const Taps& t, const std::int8_t* x, const std::int8_t* w) {
    const std::size_t length = t.columns * t.w_step;
    const std::size_t x_gap = t.x_row_step - t.columns * t.x_step;
    const std::size_t w_gap = t.w_row_step - length;
    for (const std::int8_t* const end = w + t.rows * t.w_row_step; w != end;
         x += x_gap, w += w_gap) {
      std::int32_t input = 0;
      std::int32_t weight = 0;
      asm(R"(
        .syntax unified
    1:  ldrsb %[input], [%[x], %[zero]]
        ldrsb %[weight], [%[w], %[zero]]
        add %[input], %[x_offset]
        add %[weight], %[w_offset]
        muls %[input], %[weight], %[input]
        add %[sum], %[input]
        add %[x], %[x_step]
        add %[w], %[w_step]
        cmp %[w], %[end]
        bne 1b
    )"
          : [sum] "+&r"(sum_), [x] "+&l"(x), [w] "+&l"(w), [input] "=&l"(input),
            [weight] "=&l"(weight)
          : [zero] "l"(0), [x_offset] "h"(-x_zero_point_), [w_offset] "h"(-w_zero_point_),
            [x_step] "h"(t.x_step), [w_step] "h"(t.w_step), [end] "r"(w + length)
          : "cc", "memory");
    }
  }
#endif
  void store(std::int32_t* sum) const { *sum = sum_; }

 private:
  std::int32_t x_zero_point_;
  std::int32_t w_zero_point_;
  std::int32_t sum_ = 0;
};
using SomeChannels = OneChannel<true>;

#if defined(INGOT_DSP)

constexpr std::uint32_t kWidth = 4;

template <bool kHasZeroPoint>
class Channels {
 public:
  explicit Channels(const Int8Filter& f)
      : x_offsets_(in_both_halves(-f.input_zero_point)),
        w_offsets_(in_both_halves(-f.weight_zero_point)) {}

  void add(const std::int8_t* inputs, const std::int8_t* weights) {
    const std::int32_t x = four_bytes(inputs);
    const std::int32_t w = four_bytes(weights);
    add_halves(sums_[0], sums_[2], even_bytes(x, x_offsets_),
               kHasZeroPoint ? even_bytes(w, w_offsets_) : even_bytes(w));
    add_halves(sums_[1], sums_[3], odd_bytes(x, x_offsets_),
               kHasZeroPoint ? odd_bytes(w, w_offsets_) : odd_bytes(w));
  }
  void store(std::int32_t* sums) const {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kWidth; ++i) sums[i] = sums_[i];
  }

 private:
  static void add_halves(std::int32_t& low, std::int32_t& high, std::int32_t x, std::int32_t w) {
    asm("smlabb %0, %2, %3, %0\n smlatt %1, %2, %3, %1" : "+&r"(low), "+r"(high) : "r"(x), "r"(w));
  }

  std::int32_t x_offsets_;
  std::int32_t w_offsets_;
  std::int32_t sums_[kWidth] = {};
};

#elif defined(INGOT_RISCV)

constexpr std::uint32_t kWidth = 4;

template <bool kHasZeroPoint>
class Channels {
 public:
  explicit Channels(const Int8Filter& f)
      : x_zero_point_(f.input_zero_point), w_zero_point_(kHasZeroPoint ? f.weight_zero_point : 0) {}

  void add(const std::int8_t* x, const std::int8_t* w) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kWidth; ++i)
      sums_[i] = add_wrapping(sums_[i], (x[i] - x_zero_point_) * (w[i] - w_zero_point_));
  }
  void store(std::int32_t* sums) const {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kWidth; ++i) sums[i] = sums_[i];
  }

 private:
  std::int32_t x_zero_point_;
  std::int32_t w_zero_point_;
  std::int32_t sums_[kWidth] = {};
};

#else

constexpr std::uint32_t kWidth = 1;
template <bool kHasZeroPoint>
using Channels = OneChannel<kHasZeroPoint>;

#endif
#endif

// A block of sums to compute, and the taps of its pixels. `x` is the first pixel's first tap, and
// `w` that tap's weights.
struct Block {
  const Int8Filter& filter;
  Taps taps;
  const std::int8_t* x;
  const std::int8_t* w;
  std::size_t pixel_step;
  Sums sums;
};

#if defined(INGOT_HELIUM)

// Computes eight channels of one pixel from rows of `kColumns` taps. GCC would spill in this loop.
// After each tap, the pointers move by `step`, and after a row's last tap by their gaps.
template <std::uint32_t kColumns>
[[gnu::always_inline]] inline void sum_eight(const Taps& t, std::int32_t offset,
                                             const std::int8_t* x, const std::int8_t* w,
                                             std::int32_t*& sums) {
  asm volatile(R"(
      vmov.i32 q0, #0
      vmov.i32 q1, #0
      dls lr, %[rows]
  1:  .irp column, 1, 2, 3
        .if \column <= %c[columns]
          vldrb.s16 q2, [%[x]]
          vadd.i16 q2, q2, %[offset]
          vldrb.s16 q3, [%[w]]
          vmullb.s16 q4, q2, q3
          .if \column < %c[columns]
            add %[x], %[step]
            add %[w], %[step]
          .else
            add %[x], %[x_gap]
            add %[w], %[w_gap]
          .endif
          vadd.i32 q0, q0, q4
          vmullt.s16 q4, q2, q3
          vadd.i32 q1, q1, q4
        .endif
      .endr
      le lr, 1b
      vst20.32 {q0, q1}, [%[sums]]
      vst21.32 {q0, q1}, [%[sums]]!
  )"
               : [x] "+&l"(x), [w] "+&l"(w), [sums] "+&r"(sums)
               : [rows] "r"(t.rows), [offset] "r"(offset), [step] "r"(t.w_step),
                 [x_gap] "r"(t.x_row_step - (kColumns - 1) * t.w_step),
                 [w_gap] "r"(t.w_row_step - (kColumns - 1) * t.w_step), [columns] "i"(kColumns)
               : "lr", "q0", "q1", "q2", "q3", "q4", "memory");
}

#endif

// Computes the block's first `count` channels, a multiple of kWidth, for a multiplier of 1.
template <std::uint32_t kColumns>
[[gnu::noinline, gnu::flatten]] void sum_channels(const Block& b, std::uint32_t count) {
  const Taps taps = b.taps;
  [[maybe_unused]] const Channels<kColumns == 0> zeros(b.filter);
  [[maybe_unused]] const std::int32_t offset = -b.filter.input_zero_point;
  const std::int8_t* first_x = b.x + b.sums.first_channel;
  std::int32_t* first_sum = b.sums.values;
  for (std::uint32_t left = b.sums.rows;; first_x += b.pixel_step, first_sum += kChunk) {
    const std::int8_t* x = first_x;
    const std::int8_t* w = b.w + b.sums.first_channel;
    std::int32_t* sum = first_sum;
    for (const std::int8_t* const end = x + count; x != end; x += kWidth, w += kWidth) {
#if defined(INGOT_HELIUM) && defined(__OPTIMIZE__)  // A debug build has too few registers.
      if constexpr (kColumns != 0) {
        sum_eight<kColumns>(taps, offset, x, w, sum);
        continue;
      }
#endif
      auto sums = zeros;
      add_taps<kColumns>(taps, x, w, sums);
      sums.store(std::exchange(sum, sum + kWidth));
    }
    if (--left == 0) return;
  }
}

// Computes the block's channels from `first` on.
[[gnu::noinline, gnu::flatten]] void sum_other_channels(const Block& b, std::uint32_t first) {
  const Taps taps = b.taps;
  const std::uint32_t multiplier = b.filter.multiplier;
  // The next channel is number `turn` of those that read the channel `input`.
  std::uint32_t input = 0;
  std::uint32_t turn = b.sums.first_channel + first;
  for (std::uint32_t n = first; n < b.sums.channels; n += kSomeWidth, turn += kSomeWidth) {
    if (turn >= multiplier) {
      input += turn == multiplier ? 1 : turn / multiplier;
      turn = turn == multiplier ? 0 : turn % multiplier;
    }
    const SomeChannels zeros(b.filter, turn, b.sums.channels - n);
    const std::int8_t* const w = b.w + b.sums.first_channel + n;
    const std::int8_t* x = b.x + input;
    std::int32_t* sum = b.sums.values + n;
    for (std::uint32_t left = b.sums.rows;; x += b.pixel_step, sum += kChunk) {
      SomeChannels sums = zeros;
      add_taps<0>(taps, x, w, sums);
      sums.store(sum);
      if (--left == 0) break;
    }
  }
}

// Computes `count` pixels that have the same taps as the first of `s`, and start with it. Their
// windows are `s.pixel_step` apart, and their results `output.stride`.
[[gnu::noinline]] void filter_pixels(const Int8Filter& f, const Stretch& s, std::uint32_t count,
                                     const Output& output) {
  const bool has_taps = s.taps() != 0;
  SumBuffer buffer;
  Block block{f,
              {has_taps ? s.tap_rows.size() : 0, s.tap_columns.size(), s.column_step, s.row_step,
               f.outputs, std::size_t{f.width} * f.outputs},
              f.image + s.origin,
              has_taps ? f.tap(s.tap_rows.begin, s.tap_columns.begin) : f.weights,
              s.pixel_step,
              {buffer.data(), 0, 0, 0, 0}};
  Taps& taps = block.taps;
  auto sum = sum_channels<0>;
  if (has_taps && f.weight_zero_point == 0) {
    if constexpr (kIsa == Isa::kHelium) {
      // A single row of taps can be taken as that many rows of one tap.
      if (taps.rows == 1) taps = {taps.columns, 1, 0, taps.x_step, 0, taps.w_step};
      if (taps.columns == 1) sum = sum_channels<1>;
    }
    if (taps.columns == 2 && taps.x_step == f.outputs && kIsa != Isa::kScalar)
      sum = sum_channels<2>;
    if (taps.columns == 3 && taps.x_step == f.outputs) sum = sum_channels<3>;
  }
  Sums& sums = block.sums;
  for (std::size_t first_result = std::size_t{s.pixels.begin} * f.outputs;;) {
    sums.rows = std::min(kMostRows, count);
    for (std::uint32_t n = 0; n != f.outputs; n += sums.channels) {
      sums.channels = std::min(most_channels(sums.rows), f.outputs - n);
      sums.first_channel = n;
      sums.first_result = first_result + n;
      const std::uint32_t whole = f.multiplier == 1 ? sums.channels / kWidth * kWidth : 0;
      if (whole != 0) sum(block, whole);
      if (kIsa == Isa::kDsp && whole != 0 && sums.channels - whole > 1) {
        // The last word overlaps the one before it, and computes some channels again.
        sums.first_channel += sums.channels - kWidth;
        sums.values += sums.channels - kWidth;
        sum(block, kWidth);
        sums.first_channel = n;
        sums.values = buffer.data();
      } else if (whole != sums.channels) {
        sum_other_channels(block, whole);
      }
      output.write(sums);
    }
    count -= sums.rows;
    if (count == 0) return;
    block.x += sums.rows * s.pixel_step;
    first_result += sums.rows * output.stride;
  }
}

// Computes a first part of `pixels`, and returns its size. The rows of the output that miss the
// padding above and below all have the same stretches, so those are taken together. A stretch of
// one pixel then becomes a column of them.
[[gnu::noinline]] INGOT_SMALL_FOR_DSP std::uint32_t filter_rows(const Int8Filter& f,
                                                                const fb::Window& window,
                                                                Range pixels, Output& output) {
  const std::uint32_t channels = f.outputs / f.multiplier;
  const std::uint32_t width = window.columns().output();
  const fb::Sweep& down = window.rows();
  const std::size_t row_step = std::size_t{down.stride()} * window.columns().input() * channels;
  std::uint32_t rows = 1;
  Range rest = pixels;
  do {
    Stretch s = first_stretch(window, channels, rest);
    if (s.column == 0 && s.tap_rows.size() == down.taps() && pixels.size() >= width) {
      const std::uint32_t last =
          s.row * down.stride() + (down.taps() - 1) * down.dilation() - down.before();
      rows = std::min({(down.input() - 1 - last) / down.stride() + 1, down.output() - s.row,
                       pixels.size() / width});
    }
    rest.begin = s.pixels.end;
    if (s.column + s.pixels.size() == width) rest.end = rest.begin;
    const bool goes_down = rows > s.pixels.size();
    const std::size_t next_line = goes_down ? s.pixel_step : row_step;
    const std::uint32_t count = goes_down ? rows : s.pixels.size();
    output.stride = std::size_t{f.outputs} * (goes_down ? width : 1);
    if (goes_down) s.pixel_step = row_step;
    for (std::uint32_t lines = goes_down ? s.pixels.size() : rows; lines != 0; --lines) {
      filter_pixels(f, s, count, output);
      s.origin += next_line;
      s.pixels.begin += goes_down ? 1 : width;
    }
  } while (rest.size() != 0);
  return rest.begin - pixels.begin + (rows - 1) * width;
}

}  // namespace

INGOT_SMALL_FOR_DSP void filter_on_mcu(const Int8Filter& f, const fb::Window& window,
                                       Range pixels) {
  Output output(f.output, f.outputs, f.bias, f.requantize, {0, f.outputs});
  for (Range rest = pixels; rest.size() != 0;) {
    std::uint32_t done = 0;
    if constexpr (kIsa == Isa::kDsp || kIsa == Isa::kRiscv)
      done = output.is_plain ? slide_on_mcu(f, window, rest) : 0;
    if (kIsa == Isa::kDsp && done == 0) enter(Path::kAnyDepthwise);
    rest.begin += done != 0 ? done : filter_rows(f, window, rest, output);
  }
  output.stride = f.outputs;
  output.finish(std::size_t{pixels.begin} * f.outputs, pixels.size(), f.outputs);
}

}  // namespace ingot::kernels::depthwise
#endif
