// Int8 depthwise convolution for Cortex-M. A few neighbouring channels of one output pixel are
// accumulated in registers. The loops visit only the taps that are inside the image, one `Stretch`
// at a time, so they never test for padding.
#include "kernels/simd/cortex_m.h"

#include "kernels/depthwise/loops.h"

#if defined(INGOT_DSP) || defined(INGOT_HELIUM)
namespace ingot::kernels::depthwise {
namespace {

using namespace cortex_m;

#if defined(INGOT_HELIUM)

constexpr std::uint32_t kLanes = kHeliumLanes.width;

class Lanes {
 public:
  explicit Lanes(const Int8Filter& f)
      : x_offset_(static_cast<std::int16_t>(-f.input_zero_point)),
        w_offset_(static_cast<std::int16_t>(-f.weight_zero_point)) {}

  template <bool kHasZeroPoint>
  void add(const std::int8_t* inputs, const std::int8_t* weights) {
    const int16x8_t x = vaddq_n_s16(vldrbq_s16(inputs), x_offset_);
    const int16x8_t w =
        kHasZeroPoint ? vaddq_n_s16(vldrbq_s16(weights), w_offset_) : vldrbq_s16(weights);
    even_ = vaddq_s32(even_, vmullbq_int_s16(x, w));
    odd_ = vaddq_s32(odd_, vmulltq_int_s16(x, w));
  }
  void store(std::int32_t* sums) const {
    const int32x4x2_t both{{even_, odd_}};
    vst2q_s32(sums, both);
  }

 private:
  std::int16_t x_offset_;
  std::int16_t w_offset_;
  int32x4_t even_ = vdupq_n_s32(0);
  int32x4_t odd_ = vdupq_n_s32(0);
};

#else

constexpr std::uint32_t kLanes = kDspLanes.width;

class Lanes {
 public:
  explicit Lanes(const Int8Filter& f)
      : x_offsets_(in_both_halves(-f.input_zero_point)),
        w_offsets_(in_both_halves(-f.weight_zero_point)) {}

  template <bool kHasZeroPoint>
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
    for (std::size_t i = 0; i < kLanes; ++i) sums[i] = sums_[i];
  }

 private:
  static void add_halves(std::int32_t& low, std::int32_t& high, std::int32_t x, std::int32_t w) {
    asm("smlabb %0, %2, %3, %0\n smlatt %1, %2, %3, %1" : "+&r"(low), "+r"(high) : "r"(x), "r"(w));
  }

  std::int32_t x_offsets_;
  std::int32_t w_offsets_;
  std::int32_t sums_[kLanes] = {};
};

#endif

// The rectangle of taps that are inside the image for one stretch. The steps are strides in
// elements: `x_` for the image and `w_` for the weights.
struct Taps {
  Lanes start;
  std::uint32_t rows;
  std::uint32_t columns;
  std::size_t x_step;
  std::size_t x_row_step;
  std::size_t w_step;
  std::size_t w_row_step;
};

// Writes to `out` the accumulators of `count` channels, whose inputs start at `x` and whose weights
// start at `w`. A `kColumns` of zero handles any window. Any other value selects an unrolled loop,
// which requires `kColumns` taps in each row, the same tap stride in the image as in the weights,
// and a weight zero point of 0.
template <std::uint32_t kColumns>
[[gnu::noinline, gnu::flatten]] void sum_taps(const Taps& t, const std::int8_t* x,
                                              const std::int8_t* w, std::uint32_t count,
                                              std::int32_t* out) {
  const std::size_t step = t.w_step;
  for (const std::int32_t* end = out + count; out != end; out += kLanes, x += kLanes, w += kLanes) {
    Lanes sums = t.start;
    const std::int8_t* inputs = x;
    const std::int8_t* weights = w;
    for (std::uint32_t left = t.rows; left > 0;
         --left, inputs += t.x_row_step, weights += t.w_row_step) {
      if constexpr (kColumns != 0) {
#pragma GCC unroll 3
        for (std::size_t i = 0; i < kColumns; ++i)
          sums.add<false>(inputs + i * step, weights + i * step);
      } else {
        for (std::size_t i = 0; i < t.columns; ++i)
          sums.add<true>(inputs + i * t.x_step, weights + i * step);
      }
    }
    sums.store(out);
  }
}

}  // namespace

bool filter_on_core(const Int8Filter& f, const fb::Window& window, Range pixels) {
  const std::uint32_t channels = f.outputs;
  if (!core_variant_takes<kInt8Variants>(Problem{channels, f.multiplier})) return false;
  std::array<std::int32_t, std::size_t{3} * kChunk> sums;
  for_each_stretch(window, channels, pixels, [&](const Stretch& s) {
    const bool has_taps = s.taps() != 0;
    const Taps taps{
        Lanes(f), has_taps ? s.tap_rows.size() : 0, s.tap_columns.size(), s.column_step, s.row_step,
        channels, std::size_t{f.width} * channels};
    const std::uint32_t usual =
        f.weight_zero_point == 0 && s.column_step == channels ? taps.columns : 0;
    const std::int8_t* w = has_taps ? f.tap(s.tap_rows.begin, s.tap_columns.begin) : f.weights;
    const auto sum = [usual](auto&&... all) {
      usual == 3 ? sum_taps<3>(all...) : usual == 2 ? sum_taps<2>(all...) : sum_taps<0>(all...);
    };
    for (std::uint32_t pixel = s.pixels.begin, rows = 0; pixel < s.pixels.end; pixel += rows) {
      rows = std::min<std::uint32_t>(3, s.pixels.end - pixel);
      const std::int8_t* x = f.image + s.origin + (pixel - s.pixels.begin) * s.pixel_step;
      for (std::uint32_t done = 0; done < channels;) {
        // If fewer than `kLanes` channels remain, step back and recompute some earlier ones.
        const std::uint32_t n = std::min(done, channels - kLanes);
        const std::uint32_t count = std::min<std::uint32_t>(rows == 1 ? sums.size() : kChunk,
                                                            (channels - n) / kLanes * kLanes);
        for (std::size_t row = 0; row < rows; ++row)
          sum(taps, x + row * s.pixel_step + n, w + n, count, &sums[row * kChunk]);
        finish(
            {sums.data(), rows, n, count, f.output + std::size_t{pixel} * channels + n, channels},
            f.bias, f.requantize);
        done = n + count;
      }
    }
  });
  return true;
}

}  // namespace ingot::kernels::depthwise
#endif
