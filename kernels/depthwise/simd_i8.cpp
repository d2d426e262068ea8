// The SIMD loops of int8 depthwise convolution. They work on one rectangle of output pixels and one
// pack of `kPackLanes` channels at a time. The rectangle's inputs are first widened into a stack
// buffer that includes the padding. Each input is therefore converted only once, and the
// accumulation loops need no border checks.
#include "kernels/depthwise/loops.h"
#include "kernels/simd/begin.h"
// The headers below are compiled for this instruction set, so they must follow begin.h.
#include "kernels/simd/requantize.h"

namespace ingot::kernels::depthwise::INGOT_ISA {
namespace {

using namespace simd::INGOT_ISA;

constexpr std::uint32_t kMostInputs = 320;
static_assert(kMostInt8Taps <= kMostInputs);

#if defined(INGOT_SIMD_X86)

// One pack of int8 values, widened and with the zero point subtracted. On x86 they become floats,
// which need half as many instructions as integers. That is exact, as the sums stay below 2^24.
struct Wide {
  Wide() = default;
  Wide(const std::int8_t* p, std::int32_t zero_point) {
    INGOT_UNROLL
    for (std::size_t v = 0; v < kPackVectors; ++v)
      lanes[v] = to_float(load(p + v * kLanes) - zero_point);
  }
  F32 lanes[kPackVectors];
};

class Sums {
 public:
  Sums(const Pack& bias, const Wide& x, const Wide& w) : bias_(bias) {
    INGOT_UNROLL
    for (std::size_t v = 0; v < kPackVectors; ++v) sums_[v] = x.lanes[v] * w.lanes[v];
  }
  void add(const Wide& x, const Wide& w) {
    INGOT_UNROLL
    for (std::size_t v = 0; v < kPackVectors; ++v)
      sums_[v] = multiply_add(x.lanes[v], w.lanes[v], sums_[v]);
  }
  Pack total() const {
    Pack pack;
    INGOT_UNROLL
    for (std::size_t v = 0; v < kPackVectors; ++v) pack[v] = to_integer(sums_[v]) + bias_[v];
    return pack;
  }

 private:
  const Pack& bias_;
  F32 sums_[kPackVectors];
};

#else

struct Wide {
  Wide() = default;
  Wide(const std::int8_t* p, std::int32_t zero_point)
      : lanes(vsubl_s8(vld1_s8(p), vdup_n_s8(static_cast<std::int8_t>(zero_point)))) {}
  int16x8_t lanes;
};

class Sums {
 public:
  Sums(const Pack& bias, const Wide& x, const Wide& w) : sums_(bias) { add(x, w); }
  void add(const Wide& x, const Wide& w) {
    sums_[0] = vmlal_s16(sums_[0].v, vget_low_s16(x.lanes), vget_low_s16(w.lanes));
    sums_[1] = add_high(sums_[1], x.lanes, w.lanes);
  }
  Pack total() const { return sums_; }

 private:
  Pack sums_;
};

#endif

// A rectangle of output pixels, and the layout of its input rows and columns in the stack buffer.
struct Block {
  Block(const fb::Window& whole, Range pixels, std::uint32_t most)
      : window(whole),
        outputs(first_rectangle(whole, pixels, most)),
        rows(whole.rows(), outputs.rows),
        columns(whole.columns(), outputs.columns, /*wants_adjacent_taps=*/true) {}

  const fb::Window& window;
  Rectangle outputs;
  Span rows;
  Span columns;
};

// Widens one pack of channels of the block's inputs into `staged`. It never writes the positions
// that are padding, so the caller zeroes them once and they stay valid for every pack.
template <typename Read>
void stage(const Int8Filter& f, const Block& b, Wide* staged, Read read) {
  const std::size_t channels = f.outputs / f.multiplier;
  const std::uint32_t height = b.window.rows().input();
  const std::uint32_t width = b.window.columns().input();
  const Range inside = b.columns.inside();
  for (std::uint32_t y = 0; y < b.rows.size(); ++y, staged += b.columns.size()) {
    if (b.rows.source(y) >= height) continue;
    const std::int8_t* line =
        f.image + (std::size_t{b.outputs.image} * height + b.rows.source(y)) * width * channels;
    if (b.columns.is_in_order()) {
      std::size_t at = b.columns.source(inside.begin) * channels;
#pragma GCC unroll 4
      for (Wide* to = staged + inside.begin; to != staged + inside.end; ++to, at += channels)
        *to = read(line + at);
      continue;
    }
    for (std::uint32_t x = 0; x < b.columns.size(); ++x) {
      if (b.columns.source(x) < width) staged[x] = read(line + b.columns.source(x) * channels);
    }
  }
}

// Computes one pack of channels for every output pixel of block `b`. The loop is unrolled for a
// square window of `kSide` x `kSide` taps, and a `kSide` of zero handles any window.
template <std::uint32_t kSide, typename Finish>
void sum_pack(const Block& b, const Wide* staged, const Wide* weights, const Pack& bias,
              std::int8_t* output, std::size_t channels, Finish finish) {
  const std::uint32_t tap_rows = kSide != 0 ? kSide : b.window.rows().taps();
  const std::uint32_t tap_columns = kSide != 0 ? kSide : b.window.columns().taps();
  const auto width = static_cast<std::size_t>(b.columns.size());
  const std::size_t tap_step = b.rows.tap_step() * width;
  const std::size_t row_step = b.rows.output_step() * width;
  const std::size_t step = b.columns.output_step();
  const std::size_t line = b.outputs.columns.size() * step;
  for (std::uint32_t left = b.outputs.rows.size(); left > 0; --left, staged += row_step) {
    for (const Wide* corner = staged; corner != staged + line; corner += step, output += channels) {
      Sums sums(bias, corner[0], weights[0]);
      if constexpr (kSide != 0) {
        INGOT_UNROLL
        for (std::size_t i = 1; i < std::size_t{kSide} * kSide; ++i)
          sums.add(corner[i / kSide * tap_step + i % kSide], weights[i]);
      } else {
        for (std::size_t y = 0; y < tap_rows; ++y) {
          for (std::size_t x = y == 0 ? 1 : 0; x < tap_columns; ++x)
            sums.add(corner[y * tap_step + x], weights[y * tap_columns + x]);
        }
      }
      finish(output, sums.total());
    }
  }
}

// Loads `p[sources[i]]` into each lane `i`, so that several lanes may read the same channel.
Wide pick(const std::int8_t* p, const std::array<std::uint32_t, kPackLanes>& sources,
          std::int32_t zero_point) {
  std::array<std::int8_t, kPackLanes> lanes;
  for (std::uint32_t i = 0; i < kPackLanes; ++i) lanes[i] = p[sources[i]];
  return {lanes.data(), zero_point};
}

template <std::uint32_t kSide>
[[gnu::flatten, gnu::noinline]] void filter_pack(const Int8Filter& f, const Block& b,
                                                 std::uint32_t n, Wide* staged) {
  constexpr std::uint32_t kMostTaps = kSide != 0 ? kSide * kSide : kMostInt8Taps;
  const std::uint32_t taps = kSide != 0 ? kMostTaps : b.window.rows().taps() * f.width;
  const std::size_t channels = f.outputs;
  const std::int32_t zero_point = f.input_zero_point;
  Wide weights[kMostTaps];
  if (kSide != 0 || (f.multiplier == 1 && channels >= kPackLanes)) {
    stage(f, b, staged, [=](const std::int8_t* p) { return Wide(p + n, zero_point); });
#pragma GCC unroll 9
    for (std::size_t i = 0; i < taps; ++i)
      weights[i] = {f.weights + i * channels + n, f.weight_zero_point};
  } else {
    std::array<std::uint32_t, kPackLanes> sources;
    for (std::uint32_t i = 0; i < kPackLanes; ++i) sources[i] = std::min(n + i, f.outputs - 1);
    for (std::size_t i = 0; i < taps; ++i)
      weights[i] = pick(f.weights + i * channels, sources, f.weight_zero_point);
    for (std::uint32_t& source : sources) source /= f.multiplier;
    stage(f, b, staged, [&](const std::int8_t* p) { return pick(p, sources, zero_point); });
  }
  const std::uint32_t count = kSide != 0 ? kPackLanes : f.outputs - n;
  const Pack bias = f.bias != nullptr ? load_pack(f.bias + n, count) : Pack{};
  with_requantizer(f.requantize, n, count, [&](auto finish) {
    sum_pack<kSide>(b, staged, weights, bias, f.output + b.outputs.pixels.begin * channels + n,
                    channels, finish);
  });
}

void filter(const Int8Filter& f, const fb::Window& window, Range pixels) {
  const bool is_usual =
      f.multiplier == 1 && f.outputs >= kPackLanes && f.width == window.rows().taps();
  const auto loop = is_usual && f.width == 3   ? filter_pack<3>
                    : is_usual && f.width == 5 ? filter_pack<5>
                                               : filter_pack<0>;
  std::array<Wide, kMostInputs> staged;
  for (std::uint32_t most = kMostInputs; pixels.size() != 0;) {
    const Block block(window, pixels, most);
    const std::uint64_t inputs = block.rows.size() * block.columns.size();
    if (inputs > kMostInputs) {
      most = std::max<std::uint32_t>(
          static_cast<std::uint32_t>(std::uint64_t{block.outputs.pixels.size()} * kMostInputs /
                                     inputs),
          1);
      continue;
    }
    if (block.rows.has_padding() || block.columns.has_padding())
      std::memset(static_cast<void*>(staged.data()), 0,
                  static_cast<std::size_t>(inputs) * sizeof(Wide));
    // The last pack may overlap the previous one and recompute some channels.
    for (std::uint32_t n = 0; n < f.outputs; n += kPackLanes)
      loop(f, block, std::min(n, f.outputs - std::min(f.outputs, kPackLanes)), staged.data());
    pixels.begin = block.outputs.pixels.end;
  }
}

}  // namespace

constinit const Int8Loops kInt8Loops{filter};

}  // namespace ingot::kernels::depthwise::INGOT_ISA

INGOT_SIMD_END
