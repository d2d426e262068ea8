// Builds a chain, schedules its bands and sizes its line buffers.
//
// The schedule is driven by demand. The last stage is asked for one more row. It first asks the
// earlier stages for the input of that row. It then computes as many rows as it has the input for,
// up to the height of a band.
//
// For example, take a = conv1(x) and y = conv2(a). Both convolutions are 3 x 3 with a padding of 1,
// so row r reads rows r - 1 to r + 1. Each tensor has 8 rows of 64 bytes. With a height of 2, the
// bands run in this order, from left to right:
//
//   conv1 writes rows of a     0-1       2-3         4-5         6-7
//   conv2 writes rows of y          0         1-2         3-4         5-6   7
//   earlier rows of a kept     none      0-1         2-3         4-5
//
// A line buffer must hold the kept rows and the new band. So a needs 2 + 2 rows, which is 256 bytes
// instead of 512.
#include "compiler/memory/chain.h"

#include <ranges>

#include "base/rounding.h"

namespace ingot {
namespace {

bool fills_in_order(const Rows& rows, const Buffer& buffer) {
  const std::int64_t image =
      rows.accumulation ? rows.output.extent : rows.output.row_stride * rows.per_image;
  return std::cmp_equal(image * rows.images, buffer.bytes);
}

bool has_same_rows(const Step& a, const Step& b) {
  return a.rows && b.rows && a.rows->images == b.rows->images &&
         a.rows->per_image == b.rows->per_image;
}

}  // namespace

ChainContext::ChainContext(const Program& whole, std::size_t word_size)
    : program(whole), word_bytes(word_size), uses(whole.buffers.size()) {
  constexpr std::size_t kMostSteps = 60'000;
  most_bands = static_cast<std::uint32_t>(
      std::clamp<std::size_t>(kMostSteps / (program.steps.size() + 1), 4, 512));
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    step.for_each_input([&](const Access& input) { uses[input.buffer].last_reader = i; });
    Use& use = uses[step.output.buffer];
    use.writers.push_back(i);
    use.is_written_in_order = use.is_written_in_order &&
                              has_same_rows(step, program.steps[use.writers[0]]) &&
                              fills_in_order(*step.rows, program.buffers[step.output.buffer]);
  }
  for (const ProgramPort& port : program.inputs) {
    uses[port.data.buffer].is_input = true;
    // A plan's input may be part of a concatenation's buffer. The caller writes that part all at
    // once, so the buffer is not filled row by row.
    uses[port.data.buffer].is_written_in_order = false;
  }
  program.for_each_lasting([&](const Access& data) { uses[data.buffer].last_reader = SIZE_MAX; });
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (!program.buffers[i].is_in_arena()) uses[i].last_reader = SIZE_MAX;
  }
}

std::size_t Chain::stream_for(const Access& access) {
  auto stream = std::ranges::find(streams_, access.buffer, &Stream::buffer);
  if (stream == streams_.end())
    stream = streams_.insert(stream, {access.buffer, access.offset, access.end()});
  stream->begin = std::min(stream->begin, access.offset);
  stream->end = std::max(stream->end, access.end());
  return static_cast<std::size_t>(stream - streams_.begin());
}

bool Chain::extend() {
  const Program& program = context_.program;
  if (end_ == program.steps.size()) return false;
  const Step& step = program.steps[end_];
  const Buffer& target = program.buffers[step.output.buffer];
  if (!step.rows || target.replaces || target.is_carried) return false;
  if (step.rows->active && !context_.uses[step.output.buffer].is_written_in_order) return false;
  const RowSpan& output = step.rows->output;
  if (static_cast<std::size_t>(step.rows->accumulation ? output.image_stride : output.row_stride) %
          context_.word_bytes !=
      0)
    return false;

  const std::size_t written = stream_for(step.output);
  const std::size_t stage = streams_[written].writer.value_or(stages_.size());
  if (!streams_[written].readers.empty() ||
      (stage < stages_.size() && !use_of(streams_[written]).is_written_in_order))
    return false;
  if (stage == stages_.size()) stages_.push_back({.rows = step.rows.get(), .output = written});
  streams_[written].writer = stage;
  stages_[stage].steps.push_back(&step);

  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    const std::optional<Access>& input = step.inputs[i];
    if (!input || program.buffers[input->buffer].constant) continue;
    const Need need{
        stage, stream_for(*input), input->offset,
        step.rows->inputs.at(i).value_or(RowSpan{static_cast<std::int64_t>(input->bytes)})};
    const ChainContext::Use& use = use_of(streams_[need.stream]);
    // A stage may not read its own output, since it would wait for itself. A stream that the chain
    // both writes and reads must be written in order, and only by the chain's own steps.
    if (need.stream == written || (streams_[need.stream].writer &&
                                   (!use.is_written_in_order || use.writers.front() < first_)))
      return false;
    streams_[need.stream].readers.push_back(need);
    stages_[stage].needs.push_back(need);
  }
  ++end_;
  return true;
}

Range Chain::useful_heights() const {
  Range heights{UINT32_MAX, 1};
  for (const Stage& stage : stages_) {
    heights.begin = std::min(heights.begin, divide_up(stage.rows->count(), context_.most_bands));
    heights.end = std::max(heights.end, stage.rows->per_image + (stage.rows->images > 1 ? 1 : 0));
  }
  return heights;
}

std::size_t Chain::written(const Stream& stream, const Progress& done) const {
  if (!stream.writer) return stream.end;
  const Rows& rows = *stages_[*stream.writer].rows;
  const std::uint32_t next = done[*stream.writer];
  // The stage's rows are rows of the whole buffer, even if its first step writes only a part of
  // that buffer. So this span keeps the step's strides and leaves out its origin.
  const RowSpan whole{.row_stride = rows.output.row_stride,
                      .image_stride = rows.output.image_stride};
  return next == rows.count() ? stream.end
                              : std::min(stream.begin + rows.begin(whole, next), stream.end);
}

std::size_t Chain::oldest_needed(const Stream& stream, const Progress& done) const {
  std::size_t oldest = written(stream, done);
  for (const Need& need : stream.readers) {
    const Rows& rows = *stages_[need.stage].rows;
    const std::uint32_t next = done[need.stage];
    // Check the reader's next row and also the first row of its next image, because an input that
    // is broadcast over the batch is read again from its start for each image.
    for (const std::uint32_t row : {next, next - next % rows.per_image + rows.per_image}) {
      if (row < rows.count()) oldest = std::min(oldest, need.offset + rows.begin(need.span, row));
    }
  }
  return oldest;
}

void Chain::run_band(std::size_t index, std::uint32_t height, Progress& done,
                     std::vector<Band>& bands) const {
  const Stage& stage = stages_[index];
  const Rows& rows = *stage.rows;
  const auto is_met = [&](const Need& need, std::uint32_t row) {
    return need.offset + rows.end(need.span, row) <= written(streams_[need.stream], done);
  };
  const std::uint32_t first = done[index];
  for (const Need& need : stage.needs) {
    const std::optional<std::size_t> writer = streams_[need.stream].writer;
    while (writer && !is_met(need, first)) run_band(*writer, height, done, bands);
  }
  const std::uint32_t most =
      std::min(std::max(height, divide_up(rows.count(), context_.most_bands)),
               rows.per_image - first % rows.per_image);
  const auto further = std::views::iota(first + 1, first + most);
  const auto stop = std::ranges::partition_point(further, [&](std::uint32_t row) {
    return std::ranges::all_of(stage.needs, [&](const Need& need) { return is_met(need, row); });
  });

  const Stream& output = streams_[stage.output];
  Band band{.stage = index,
            .rows = {first, first + 1 + static_cast<std::uint32_t>(stop - further.begin())},
            .kept_from = oldest_needed(output, done) / context_.word_bytes * context_.word_bytes,
            .from = written(output, done)};
  done[index] = band.rows.end;
  band.to = written(output, done);
  bands.push_back(band);
}

// Returns the chain's bands in the order in which they run. A sink is a stage whose output is
// needed after the chain, or is not read within it. The sink that has done the smallest fraction of
// its rows always runs next, and the other stages run only when a sink needs their rows.
std::vector<Chain::Band> Chain::schedule(std::uint32_t height) const {
  std::vector<std::size_t> sinks;
  for (std::size_t i = stages_.size(); i-- > 0;) {
    const Stream& output = streams_[stages_[i].output];
    if (output.readers.empty() || !dies_within(output)) sinks.push_back(i);
  }
  Progress done(stages_.size());
  std::vector<Band> bands;
  while (true) {
    const std::size_t slowest = std::ranges::min(sinks, [&](std::size_t a, std::size_t b) {
      return std::uint64_t{done[a]} * stages_[b].rows->count() <
             std::uint64_t{done[b]} * stages_[a].rows->count();
    });
    if (done[slowest] == stages_[slowest].rows->count()) return bands;
    run_band(slowest, height, done, bands);
  }
}

std::vector<Chain::LineBuffer> Chain::size_line_buffers(const std::vector<Band>& bands) const {
  // Sliding a line buffer moves its `kept` bytes to the front. A copy's source and destination may
  // not overlap, so a move by `distance` takes ceil(kept / distance) copy steps. Leaving spare room
  // of about a quarter of `kept` holds a slide to about four copies.
  constexpr std::size_t kUsualCopies = 4;
  std::vector<LineBuffer> line_buffers(streams_.size());
  for (const Band& band : bands) {
    const std::size_t index = stages_[band.stage].output;
    if (streams_[index].readers.empty() || !dies_within(streams_[index])) continue;
    const std::size_t kept = band.from - band.kept_from;
    const std::size_t room =
        std::max(band.to - band.from, kept / kUsualCopies / kAlignment * kAlignment);
    line_buffers[index].bytes =
        std::min(std::max(line_buffers[index].bytes, kept + room), streams_[index].end);
    line_buffers[index].slides = line_buffers[index].slides || kept != 0;
  }
  return line_buffers;
}

}  // namespace ingot
