// Estimates the RAM that a chain needs and the instructions that it adds. The estimate does no
// packing, so it is quick enough to make for every possible chain.
//
// Take the example of chain.cpp: a = conv1(x) and y = conv2(a), with 8 rows of 64 bytes in each
// tensor, bands of 2 rows and no scratch. Nothing reads x after the chain. The estimate follows the
// bands, and adds what is left of x to what exists of y:
//
//   after conv2 has written rows       0   1-2   3-4   5-6     7
//   bytes of x still needed          448   320   192     0     0
//   bytes of y written                64   192   320   448   512
//
// The sum peaks at 512, and the line buffer of a adds 256. The 512 bytes of y are live after the
// chain anyway, so `bytes_with_any_overlap` is 512 + 256 - 512 = 256. If x is not an input of the
// plan, `bytes_with_input_overlap` counts all of x throughout: 1024 + 256 - 512 = 768.
//
// Suppose that starting a step takes 600 instructions, and each convolution has 576 bytes of
// weights. The 9 bands replace 2 steps, which adds 7 * (600 + 576 / 16) = 4452 instructions. Three
// bands of conv1 keep 128 bytes, and each is charged for a slide of one copy, which adds
// 3 * (600 + 128 / 2) = 1992. So `cost` is 6444.
#include "base/rounding.h"
#include "compiler/memory/chain.h"

namespace ingot {
namespace {

// The approximate number of bytes that one instruction handles: when a slide copies rows, and when
// a band loads its step's weights again.
constexpr std::uint64_t kSlidBytesPerCost = 2;
constexpr std::uint64_t kWeightBytesPerCost = 16;

// Keeps a sum of terms that change over time. `peak` is the largest value that the sum had at any
// call of `mark`.
class PeakSum {
 public:
  explicit PeakSum(std::size_t terms) : terms_(terms) {}

  void set(std::size_t term, std::size_t bytes) {
    sum_ += bytes - std::exchange(terms_[term], bytes);
  }
  void mark(std::size_t more = 0) { peak_ = std::max(peak_, sum_ + more); }
  std::size_t peak() const { return peak_; }

 private:
  std::vector<std::size_t> terms_;
  std::size_t sum_ = 0;
  std::size_t peak_ = 0;
};

std::uint64_t cost_of_band(const Program& program, const Step& step) {
  const std::optional<Access> weights = step.inputs.size() > 1 ? step.inputs[1] : std::nullopt;
  const bool has_weights =
      weights && !step.rows->inputs[1] && program.buffers[weights->buffer].constant;
  return program.step_cost + (has_weights ? weights->bytes / kWeightBytesPerCost : 0);
}

}  // namespace

std::uint64_t Chain::least_cost(std::uint32_t height) const {
  std::uint64_t cost = 0;
  for (const Stage& stage : stages_) {
    const std::uint32_t rows = stage.rows->count();
    const std::uint32_t highest = std::max(height, divide_up(rows, context_.most_bands));
    cost += std::uint64_t{context_.program.step_cost} * (divide_up(rows, highest) - 1);
  }
  return cost;
}

// The estimate adds up three kinds of memory. Line buffers that slide are live throughout the
// chain. The other line buffers are empty between bands, so they share memory with each other and
// with scratch. The chain's inputs shrink as their rows are consumed, while its outputs grow.
Chain::Estimate Chain::estimate(std::uint32_t height) const {
  const Program& program = context_.program;
  const std::vector<Band> bands = schedule(height);
  const std::vector<LineBuffer> line_buffers = size_line_buffers(bands);
  Progress done(stages_.size());
  PeakSum passing(streams_.size());
  PeakSum any_overlap(streams_.size());
  PeakSum input_overlap(streams_.size());

  std::int64_t fixed = 0;
  const auto grows = [&](const Stream& stream) {
    return stream.writer && program.buffers[stream.buffer].is_in_arena() &&
           use_of(stream).writers.front() >= first_;
  };
  const auto update = [&](std::size_t index) {
    const Stream& stream = streams_[index];
    if (line_buffers[index].bytes != 0) {
      if (line_buffers[index].slides) return;
      passing.set(index, oldest_needed(stream, done) < written(stream, done)
                             ? line_buffers[index].bytes
                             : 0);
    } else if (grows(stream)) {
      any_overlap.set(index, written(stream, done) - stream.begin);
      input_overlap.set(index, written(stream, done) - stream.begin);
    } else if (!stream.writer && dies_within(stream)) {
      const std::size_t left = stream.end - oldest_needed(stream, done);
      any_overlap.set(index, left);
      input_overlap.set(index, use_of(stream).is_input ? left : stream.end - stream.begin);
    }
  };
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    update(i);
    if (line_buffers[i].slides)
      fixed += static_cast<std::int64_t>(round_up(line_buffers[i].bytes, kAlignment));
    if (line_buffers[i].bytes == 0 && grows(streams_[i]))
      fixed -= static_cast<std::int64_t>(streams_[i].end - streams_[i].begin);
  }
  for (const Stage& stage : stages_) {
    if (const auto& totals = stage.rows->accumulation)
      fixed += static_cast<std::int64_t>(totals->bytes);
  }

  std::uint64_t cost = 0;
  for (const Band& band : bands) {
    const Stage& stage = stages_[band.stage];
    done[band.stage] = band.rows.end;
    update(stage.output);
    passing.mark(stage.rows->scratch_bytes ? stage.rows->scratch_bytes(band.rows.size()) : 0);
    any_overlap.mark();
    input_overlap.mark();
    for (const Need& need : stage.needs) update(need.stream);

    for (const Step* step : stage.steps)
      cost += band.rows.begin != 0 ? cost_of_band(program, *step) : 0;
    if (const std::size_t kept = band.from - band.kept_from;
        line_buffers[stage.output].slides && band.to > band.from)
      cost += kept / kSlidBytesPerCost +
              std::uint64_t{context_.program.step_cost} * divide_up(kept, band.to - band.from);
  }
  fixed += static_cast<std::int64_t>(passing.peak());
  return {fixed + static_cast<std::int64_t>(any_overlap.peak()),
          fixed + static_cast<std::int64_t>(input_overlap.peak()), cost};
}

}  // namespace ingot
