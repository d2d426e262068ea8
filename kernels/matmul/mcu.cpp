// The parts of a microcontroller's int8 matrix product that its instruction sets share.
#include "kernels/matmul/mcu.h"

#include "kernels/mcu/bytes.h"
#include "kernels/mcu/lanes.h"

#if defined(INGOT_MCU)
namespace ingot::kernels::matmul {
namespace {

// Corrects `sums` for the weights' zero point, by subtracting it times the sum of each row's
// inputs. The arithmetic wraps on overflow.
[[gnu::noinline]] void add_row_terms(const McuProduct& p, const McuRows& a, const mcu::Sums& sums) {
  using mcu::AllLanes;
  for (std::uint32_t row = 0; row < a.count; ++row) {
    const mcu::Ints term = mcu::spread(
        static_cast<std::int32_t>(static_cast<std::uint32_t>(-p.weight_zero_point) *
                                  static_cast<std::uint32_t>(sum_inputs(a, row, p.depth))));
    std::int32_t* sum = sums.values + std::size_t{row} * mcu::kChunk;
    for (const std::int32_t* end = sum + sums.channels; sum < end; sum += mcu::kLanes)
      AllLanes::store(sum, mcu::add_wrapping(AllLanes::load(sum), term));
  }
}

// Multiplies `a` by all the product's columns but the first `done`.
INGOT_FLATTEN_FOR_HELIUM void multiply_blocks(const McuProduct& p, const McuRows& a,
                                              std::size_t first_result, std::uint32_t done = 0) {
  mcu::SumBuffer buffer;
  const bool fills_rows = mcu::kIsa == Isa::kDsp && a.is_staged;
  const std::uint32_t most = fills_rows ? mcu::kChunk : mcu::most_channels(a.count);
  const std::int8_t* weights = p.weights + std::size_t{done} * p.padded_depth();
  auto* const values =
      a.count > mcu::kMostRows ? reinterpret_cast<std::int32_t*>(p.strip) : buffer.data();
  mcu::Sums sums{mcu::kIsa == Isa::kHelium ? values : buffer.data(), a.count, 0,
                 p.channels.begin + done, first_result + done};
  while (true) {
    const std::uint32_t left = p.channels.end - sums.first_channel;
    sums.channels = std::min(most, left);
    sum_block(a, p.depth, weights, sums);
    if (p.weight_zero_point != 0) {
      mcu::enter(mcu::Path::kWeightZeroPoint);
      add_row_terms(p, a, sums);
    }
    p.output.write(sums);
    if (left <= most) return;
    sums.first_channel += most;
    sums.first_result += most;
    weights += std::size_t{most} * p.padded_depth();
  }
}

}  // namespace

void McuProduct::multiply_strip([[maybe_unused]] const PairJob& job, std::uint32_t rows,
                                std::size_t first_result) const {
  // NOLINTBEGIN(misc-const-correctness): only DSP changes these.
  std::uint32_t done = 0;
  bool is_staged = true;
// NOLINTEND(misc-const-correctness)
#if defined(INGOT_DSP)
  if (rows == kMcuInt8.staged_rows && job.all != 0) {
    done = job.all / 4;
    store_pairs(job, static_cast<std::int8_t*>(output.results) + first_result);
    if (done == channels.size()) return;
  } else if (rows == 1) {
    narrow_first_row(*this);
    is_staged = false;
  }
#endif
  multiply_blocks(*this,
                  {reinterpret_cast<const std::int8_t*>(strip), padded_depth(), rows, is_staged},
                  first_result, done);
}

void McuProduct::multiply_row(const std::int8_t* a, std::size_t first_result) const {
  multiply_blocks(*this, {a, depth, 1, false}, first_result);
}

INGOT_FLATTEN_FOR_HELIUM void McuProduct::multiply_rows(const std::int8_t* a, std::uint32_t rows,
                                                        std::size_t first_result) const {
  const bool stages = mcu::kIsa == Isa::kDsp && rows > 1 && strip != nullptr;
  const std::uint32_t in_place = mcu::kIsa == Isa::kRiscv    ? mcu::kMostRows
                                 : mcu::kIsa != Isa::kHelium ? 1
                                 : strip != nullptr          ? kHeliumRows
                                                             : mcu::kMostRows;
  PairJob job;
  if (stages) prepare(job);
  Runs runs{a, depth, depth};
  std::size_t next = first_result;
  for (std::uint32_t left = rows; left != 0;) {
    std::uint32_t count = std::min(left, in_place);
    if (stages && left == 2 && rows > 2) {
      // A full strip is faster than two rows, so the row before them is computed again.
      ++left;
      runs.inputs -= depth;
      next -= output.stride;
    }
    if (stages && left > 1) {
      count = std::min<std::uint32_t>(left, kMcuInt8.staged_rows);
      stage({0, count}, runs);
      multiply_strip(job, count, next);
    } else {
      multiply_blocks(*this, {runs.inputs, depth, count, false}, next);
    }
    left -= count;
    runs.inputs += std::size_t{count} * depth;
    next += count * output.stride;
  }
  output.finish(first_result, rows, channels.size());
}

INGOT_SMALL_FOR_DSP std::int32_t pack_column(const std::int8_t* from, const Layout& shared,
                                             std::int8_t* to) {
  constexpr std::uint32_t kGroup = 1U << kMcuInt8.depth_log2;
  const Layout layout = shared;
  const std::uint32_t depth = layout.rows;
  std::int32_t sum = 0;
  std::uint32_t k = 0;
  // A tensor that a step computed is row-major or column-major, so its columns have one stride.
#if defined(INGOT_HELIUM)
  if (layout.depth_log2 == 0 && layout.width <= UINT16_MAX / 8) {
    const uint16x8_t offsets =
        vmulq_n_u16(vidupq_n_u16(0, 1), static_cast<std::uint16_t>(layout.width));
    for (; k < depth; k += 8, from += 8 * layout.width) {
      const int16x8_t some = vldrbq_gather_offset_z_s16(from, offsets, vctp16q(depth - k));
      vstrbq_s16(to + kMcuInt8.layout(0).row(k), some);
      sum = vaddvaq_s16(sum, some);
    }
    return sum;  // The inner loops never load the rest of the last group.
  }
#else
  for (const std::int8_t* next = from; layout.depth_log2 == 0 && k + kGroup <= depth; k += kGroup) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kGroup; ++i, next += layout.width)
      sum = mcu::add_wrapping(sum, to[k * kMcuInt8.width + i] = *next);
  }
#endif
  for (; k < round_up(depth, kGroup); ++k) {
    const std::int8_t weight = k < depth ? from[layout.row(k)] : std::int8_t{0};
    to[kMcuInt8.layout(0).row(k)] = weight;
    sum = static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) +
                                    static_cast<std::uint32_t>(std::int32_t{weight}));
  }
  return sum;
}

// DSP widens its strip. The other instruction sets keep int8 rows there, one after another. With
// Helium a row is padded to 16 bytes, whose values do not matter, since they are never loaded.
#if !defined(INGOT_DSP)

void McuProduct::stage(Range rows, const Runs& shared) const {
  const Runs runs = shared;
  const std::size_t row_bytes = padded_depth();
  std::byte* row = strip + rows.begin * row_bytes + runs.first;
  const auto* inputs = reinterpret_cast<const std::byte*>(runs.inputs);
  for (std::uint32_t left = rows.size(); left != 0; --left) {
    std::byte* to = row;
    const std::byte* from = inputs;
    for (std::uint32_t more = runs.count;; to += runs.step, from += runs.input_step) {
      mcu::copy(to, from, runs.length);
      if (--more == 0) break;
    }
    row += row_bytes;
    if (left != 1) inputs += runs.row_step;
  }
}

void McuProduct::prepare(PairJob& /*job*/) const {}

void McuProduct::fill(Range rows, std::int8_t padding) const {
  const std::size_t row_bytes = padded_depth();
  mcu::fill(strip + rows.begin * row_bytes, static_cast<std::byte>(padding),
            rows.size() * row_bytes);
}

#endif

}  // namespace ingot::kernels::matmul
#endif
