// Turns a chain's bands into ordinary steps, and adds the copies that slide its line buffers.
//
// A line buffer is not a ring, so every kernel sees contiguous rows. When the next band would not
// fit, the rows that are still needed are copied to the front. A copy's source and destination may
// not overlap, so a slide over a short distance takes several copies.
//
// For example, a line buffer of 192 bytes holds three rows of 64 bytes for a 3 x 3 convolution.
// Row 3 comes next, and rows 1 and 2 are still needed. So 128 bytes must move by a distance of 64:
//
//   offset in the line buffer        0       64      128
//   before the slide               | row 0 | row 1 | row 2 |
//   copy [64, 128) to offset 0     | row 1 |       | row 2 |
//   copy [128, 192) to offset 64   | row 1 | row 2 |       |
//   the band writes row 3          | row 1 | row 2 | row 3 |
//
// The line buffer has now slid by 64 bytes. Row 3 starts at byte 192 of the tensor, so its band
// writes at offset 192 - 64 = 128.
#include <map>

#include "base/expect.h"
#include "compiler/memory/chain.h"

namespace ingot {
namespace {

// Maps the buffer index of each line buffer to how far it has slid, which is the offset in the
// whole tensor of the line buffer's first byte.
using DroppedBytes = std::map<std::size_t, std::size_t>;

// Appends the copy steps that move the tensor's bytes from `from` to before `to` to the front of
// the line buffer that `writer` writes, and updates `dropped`. A copy's source and destination may
// not overlap, so no copy is longer than the distance moved.
void slide(Program& program, const Step& writer, std::size_t& dropped, std::size_t from,
           std::size_t to) {
  const std::size_t buffer = writer.output.buffer;
  const std::size_t distance = from - dropped;
  for (std::size_t offset = 0; offset < to - from; offset += distance) {
    const std::size_t bytes = std::min(distance, to - from - offset);
    Step& step = program.steps.emplace_back(copy_step(writer.name, program,
                                                      {buffer, offset + distance, bytes, dropped},
                                                      {buffer, offset, bytes, from}));
    step.is_band = true;
  }
  dropped = from;
}

Range active_part(const Rows& rows, Range band) {
  if (!rows.active) return band;
  const std::uint32_t image = band.begin - band.begin % rows.per_image;
  return {std::max(band.begin, image + rows.active->begin),
          std::min(band.end, image + rows.active->end)};
}

// Returns the step that computes only the rows `band` of the step `whole`. If `whole` accumulates,
// as a global pooling does, `totals` holds its running sums between bands.
Step cut_band(const Step& whole, Range band, const DroppedBytes& dropped,
              const std::optional<Access>& totals) {
  const Rows& rows = *whole.rows;
  const auto cut = [&](Access access, const std::optional<RowSpan>& span) {
    if (span) {
      access.offset += rows.begin(*span, band.begin);
      access.bytes = rows.end(*span, band.end - 1) - rows.begin(*span, band.begin);
    }
    if (const auto line_buffer = dropped.find(access.buffer); line_buffer != dropped.end())
      access.dropped_bytes = line_buffer->second;
    access.offset -= access.dropped_bytes;
    return access;
  };
  const std::uint32_t first = band.begin % rows.per_image;
  Step step = whole;
  step.rows = nullptr;
  step.is_band = true;
  step.params = rows.params({first, first + band.size()});
  step.output = cut(whole.output, rows.output);
  step.result_offset += step.output.offset + step.output.dropped_bytes - whole.output.offset;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    if (std::optional<Access>& input = step.inputs[i]) input = cut(*input, rows.inputs.at(i));
  }
  if (step.scratch) step.scratch->bytes = rows.scratch_bytes(band.size());
  if (step.scratch && step.scratch->bytes == 0) step.scratch.reset();
  if (rows.accumulation && totals) {
    step.kernel = rows.accumulation->kernel;
    if (band.end % rows.per_image != 0) {
      step.output = *totals;
      step.result = nullptr;
      step.inputs.resize(1);
    }
    if (first != 0) {
      step.inputs.resize(Rows::kTotalsInput);
      step.inputs.push_back(totals);
    }
  }
  step.footprint = {};
  expect(step.kernel->measure(step.params, step.footprint));
  // `step.written` describes the repeating runs of bytes that the whole step writes. A band may be
  // shorter than one such run, so a band that leaves no gaps drops the pattern.
  if (!step.footprint.leaves_gaps()) step.written = {};
  return step;
}

}  // namespace

void Chain::emit(std::uint32_t height, Program& into) const {
  const std::vector<Band> bands = schedule(height);
  const std::vector<LineBuffer> line_buffers = size_line_buffers(bands);
  DroppedBytes dropped;
  std::vector<std::optional<Access>> totals(stages_.size());
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    const std::size_t buffer = streams_[stages_[i].output].buffer;
    if (const std::size_t bytes = line_buffers[stages_[i].output].bytes; bytes != 0) {
      into.buffers[buffer].bytes = bytes;
      dropped[buffer] = 0;
    }
    if (const auto& sums = stages_[i].rows->accumulation)
      totals[i] = into.add_buffer({sums->type, sums->bytes});
  }
  for (const Band& band : bands) {
    const Stage& stage = stages_[band.stage];
    if (const auto line_buffer = dropped.find(streams_[stage.output].buffer);
        line_buffer != dropped.end()) {
      if (band.kept_from == band.from ||
          band.to - line_buffer->second > line_buffers[stage.output].bytes)
        slide(into, *stage.steps[0], line_buffer->second, band.kept_from, band.from);
    }
    for (const Step* step : stage.steps) {
      if (const Range rows = active_part(*step->rows, band.rows); rows.begin < rows.end)
        into.steps.push_back(cut_band(*step, rows, dropped, totals[band.stage]));
    }
  }
}

}  // namespace ingot
