// Int8 depthwise convolution with a 3 x 3 window on RISC-V. One channel's nine weights stay in
// registers while the window slides along a row of the image. Each column of three inputs is loaded
// once, and is added to the sums of all the windows that it lies in.
//
// The inputs' zero point is folded into the bias, so the padding must be read as that zero point.
#include "kernels/depthwise/loops.h"
#include "kernels/mcu/factor.h"
#include "kernels/mcu/paths.h"

#if defined(INGOT_RISCV)
namespace ingot::kernels::depthwise {
namespace {

using Column = std::array<std::int32_t, 3>;

// Reads the columns of three rows in turn. A row of padding is one byte, with a step of zero.
struct ColumnReader {
  Column next() {
    Column column;
#pragma GCC unroll 3
    for (std::size_t y = 0; y < 3; ++y) {
      column[y] = mcu::AllLanes::load(rows[y]);
      rows[y] += y == 0 ? top_step : y == 1 ? step : bottom_step;
    }
    return column;
  }

  std::array<const std::int8_t*, 3> rows;
  std::size_t top_step;
  std::size_t step;
  std::size_t bottom_step;
};

// The weights and the factor of one output channel.
template <typename Rule>
struct SlidingChannel {
  SlidingChannel(const Int8Filter& f, std::size_t n)
      : requantize(f.requantize.multipliers[f.requantize.per_channel ? n : 0],
                   f.requantize.shifts != nullptr
                       ? f.requantize.shifts[f.requantize.per_channel ? n : 0]
                       : 0,
                   f.requantize.zero_point) {
    const std::int8_t* weight = f.weights + n;
    std::int32_t total = 0;
#pragma GCC unroll 9
    for (std::size_t tap = 0; tap < 9; ++tap, weight = stepped(weight, f.outputs))
      total += weights[tap % 3][tap / 3] = *weight - f.weight_zero_point;
    bias = mcu::add_wrapping(f.bias[n], -total * f.input_zero_point);
  }

  // Returns `sum` plus the product of `inputs` and the window's column `x`.
  std::int32_t add(std::int32_t sum, const Column& inputs, std::size_t x) const {
#pragma GCC unroll 3
    for (std::size_t y = 0; y < 3; ++y) sum = mcu::add_wrapping(sum, inputs[y] * weights[x][y]);
    return sum;
  }

  std::array<Column, 3> weights;
  std::int32_t bias;
  Rule requantize;
};

// The output rows to compute. They are whole rows of one image.
struct SlidingRows {
  const Int8Filter& filter;
  const fb::Sweep& down;
  Range rows;
  const std::int8_t* image;
  std::int8_t* results;
  std::size_t channels;
  std::size_t row_step;
  std::size_t to_last_result;  // From the first one in a row.
  bool pads_left;
  bool pads_right;
  std::int8_t padding;
};

// Computes output channel `n`, for a stride of `kStride` along the rows.
template <typename Rule, std::uint32_t kStride>
[[gnu::noinline, gnu::flatten]] void slide_channel(const SlidingRows& job, std::size_t n) {
  const SlidingChannel<Rule> c(job.filter, n);
  const std::size_t outputs = job.filter.outputs;
  const std::int8_t* const image = job.image + n / job.filter.multiplier;
  std::int8_t* result = job.results + n;
  for (std::uint32_t row = job.rows.begin; row != job.rows.end; ++row, result += outputs) {
    const std::uint32_t y = middle_tap_of(job.down, row);
    const std::int8_t* const middle = image + y * job.row_step;
    ColumnReader columns{{&job.padding, middle, &job.padding}, 0, job.channels, 0};
    if (y != 0) columns.rows[0] = middle - job.row_step, columns.top_step = job.channels;
    if (y + 1 != job.down.input())
      columns.rows[2] = middle + job.row_step, columns.bottom_step = job.channels;
    const auto next_unless = [&](bool is_padding) {
      return is_padding ? Column{job.padding, job.padding, job.padding} : columns.next();
    };

    // `sum` lacks only the last column of its window, and `next_sum` has only the first of its own.
    std::int32_t sum = c.add(c.bias, next_unless(job.pads_left), 0);
    Column inputs = columns.next();
    sum = c.add(sum, inputs, 1);
    std::int32_t next_sum = kStride == 1 ? c.add(c.bias, inputs, 0) : 0;
    for (const std::int8_t* const last = result + job.to_last_result; result != last;
         result += outputs) {
      inputs = columns.next();
      mcu::AllLanes::store(result, c.requantize(c.add(sum, inputs, 2)));
      if constexpr (kStride == 1) {
        sum = c.add(next_sum, inputs, 1);
        next_sum = c.add(c.bias, inputs, 0);
      } else {
        sum = c.add(c.bias, inputs, 0);
        sum = c.add(sum, columns.next(), 1);
      }
    }
    mcu::AllLanes::store(result, c.requantize(c.add(sum, next_unless(job.pads_right), 2)));
  }
}

template <typename Rule>
void slide_channels(const SlidingRows& job, std::uint32_t stride) {
  for (std::size_t n = 0; n != job.filter.outputs; ++n)
    stride == 1 ? slide_channel<Rule, 1>(job, n) : slide_channel<Rule, 2>(job, n);
}

}  // namespace

std::uint32_t slide_on_mcu(const Int8Filter& f, const fb::Window& window, Range pixels) {
  const fb::Sweep& down = window.rows();
  const fb::Sweep& across = window.columns();
  const std::uint32_t width = across.output();
  if (!can_slide_on_riscv(window) || pixels.begin % width != 0 || pixels.size() < width) return 0;
  const std::size_t image = pixels.begin / width / down.output();
  const std::uint32_t first = pixels.begin / width % down.output();
  const std::uint32_t count = std::min(pixels.size() / width, down.output() - first);
  const std::size_t channels = f.outputs / f.multiplier;
  const std::size_t row_step = channels * across.input();
  const SlidingRows job{f,
                        down,
                        {first, first + count},
                        f.image + image * down.input() * row_step,
                        f.output + std::size_t{pixels.begin} * f.outputs,
                        channels,
                        row_step,
                        std::size_t{width - 1} * f.outputs,
                        across.before() != 0,
                        middle_tap_of(across, width - 1) + 1 == across.input(),
                        static_cast<std::int8_t>(f.input_zero_point)};
  if (f.requantize.shifts != nullptr) {
    slide_channels<mcu::PlainRequantizer>(job, across.stride());
  } else {
    mcu::enter(mcu::Path::kRoundingToEven);
    slide_channels<mcu::EvenRequantizer>(job, across.stride());
  }
  return count * width;
}

}  // namespace ingot::kernels::depthwise
#endif
