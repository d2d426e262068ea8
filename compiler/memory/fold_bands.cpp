// The bands of one layer differ only in their parameters and in the addresses of a few operands,
// and so do all the slides of line buffers. Only the first of each kind stays a step, and the rest
// become rows of a table. kernels/control/control.fbs describes the result.
//
//   steps before                 steps after   bands: step, input, output    order
//   a[0:64]   = conv(x[0:96])    first_band    0: conv, +0, +0               0 1 2 3 2
//   a[64:128] = conv(x[32:128])  conv          1: conv, +32, +64
//   a[0:64]   = copy(a[64:128])  copy          2: copy, +0, +0
//   a[64:128] = conv(x[64:160])  next_band     3: conv, +64, +64
//   a[0:64]   = copy(a[64:128])
#include "compiler/memory/fold_bands.h"

#include <ingot/kernels.h>

#include <map>

#include "format/write.h"
#include "kernels/control/cursor.h"

namespace ingot {
namespace {

// Collects consecutive bands, for as long as one table can describe them.
class BandFolder {
 public:
  explicit BandFolder(const Schedule& schedule)
      : program_(schedule.program), placement_(schedule.placement) {}

  // Returns false, and changes nothing, if the table has no room for `step`.
  bool add(const Step& step) {
    Row row{.params = step.params};
    while (row.kind < kinds_.size() && !find_shifts(*kinds_[row.kind], step, row)) ++row.kind;
    if (row.kind == kinds_.size()) row.shifts = {};
    if (turns_.size() == kMostBandTurns || row.kind == UINT8_MAX ||
        (rows_.size() > UINT8_MAX && !rows_.contains(row)))
      return false;
    if (row.kind == kinds_.size()) kinds_.push_back(&step);
    const Use use{static_cast<std::uint8_t>(rows_.size()),
                  static_cast<std::uint32_t>(turns_.size())};
    order_.push_back(rows_.try_emplace(std::move(row), use).first->second.index);
    turns_.push_back(&step);
    return true;
  }

  // Returns about how many bytes of flash the repeat saves.
  std::int64_t gain() const {
    // Each step has a fingerprint and a place in some lists. Equal steps share the rest.
    constexpr std::int64_t kForAnyStep = 28;
    constexpr std::int64_t kForADistinctStep = 100;
    constexpr std::int64_t kForTheEnds = 300;
    return kForAnyStep * (std::ssize(turns_) - std::ssize(kinds_)) +
           kForADistinctStep * (std::ssize(rows_) - std::ssize(kinds_)) - std::ssize(turns_) -
           std::int64_t{sizeof(fb::Band)} * std::ssize(rows_) - kForTheEnds;
  }

  void emit(Access cursor, std::vector<Step>& steps) const {
    auto folded = std::make_shared<FoldedBands>();
    for (const Step* step : turns_) folded->turns.push_back(*step);
    const auto to_end = [&](std::size_t kind) {
      return static_cast<std::uint8_t>(kinds_.size() - kind);
    };
    folded->table = {.steps = to_end(0), .order = order_};
    folded->table.bands.resize(rows_.size());
    for (const auto& [row, use] : rows_) {
      folded->table.bands[use.index] = {use.first_turn,   row.shifts.output,      row.shifts.input,
                                        row.shifts.other, row.shifts.other_input, to_end(row.kind)};
    }
    steps.push_back(
        steering(kernels::control_first_band, serialize_params(fb::FirstBandT{}), cursor));
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
      steps.emplace_back(*kinds_[kind]).to_end = to_end(kind);
    Step& end = steps.emplace_back(
        steering(kernels::control_next_band, serialize_params(folded->table), cursor));
    end.inputs = {cursor};
    end.folded = std::move(folded);
  }

 private:
  struct Shifts {
    std::int16_t output = 0;
    std::int16_t input = 0;
    std::int16_t other = 0;
    std::uint8_t other_input = 0;

    auto operator<=>(const Shifts&) const = default;
  };
  struct Row {
    std::size_t kind = 0;  // An index into `kinds_`.
    Shifts shifts;
    Bytes params;

    auto operator<=>(const Row&) const = default;
  };
  struct Use {
    std::uint8_t index;
    std::uint32_t first_turn;
  };

  // Returns how far `access` lies after `first`, if a band can say that.
  std::optional<std::int16_t> distance(const Access& first, const Access& access) const {
    const bool is_in_arena = program_.buffers[first.buffer].is_in_arena() &&
                             program_.buffers[access.buffer].is_in_arena();
    if (first.buffer != access.buffer && !is_in_arena) return std::nullopt;
    if (!placement_.pools.empty() &&
        placement_.pool_of[first.buffer] != placement_.pool_of[access.buffer])
      return std::nullopt;
    const auto address = [&](const Access& own) {
      return static_cast<std::int64_t>(own.offset +
                                       (is_in_arena ? placement_.offsets[own.buffer] : 0));
    };
    const std::int64_t bytes = address(access) - address(first);
    return std::in_range<std::int16_t>(bytes) ? std::optional(static_cast<std::int16_t>(bytes))
                                              : std::nullopt;
  }

  // Returns whether `step` can be a band of `first`, and sets the shifts of `row` if so.
  bool find_shifts(const Step& first, const Step& step, Row& row) const {
    const bool is_slide = step.kernel == &kernels::copy && step.result == nullptr;
    if (first.kernel != step.kernel || first.result != step.result ||
        first.scratch != step.scratch || first.inputs.size() != step.inputs.size() ||
        (first.output.buffer != step.output.buffer && !is_slide) ||
        (program_.threads > 1 && first.footprint.work.value() != step.footprint.work.value()))
      return false;
    const std::optional<std::int16_t> output = distance(first.output, step.output);
    if (!output) return false;
    Shifts shifts{.output = *output};
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const std::optional<Access>& input = step.inputs[i];
      const std::optional<Access>& first_input = first.inputs[i];
      if (input == first_input) continue;
      const auto shift = input && first_input ? distance(*first_input, *input) : std::nullopt;
      if (!shift || (*shift != 0 && shifts.other != 0)) return false;
      if (*shift == 0) continue;
      (i == 0 ? shifts.input : shifts.other) = *shift;
      shifts.other_input = static_cast<std::uint8_t>(i);
    }
    row.shifts = shifts;
    return true;
  }

  static Step steering(const Kernel& kernel, Bytes params, Access cursor) {
    Step step{.name = "bands", .kernel = &kernel, .params = std::move(params), .output = cursor};
    expect(kernel.measure(step.params, step.footprint));
    return step;
  }

  const Program& program_;
  const Placement& placement_;
  std::vector<const Step*> kinds_;  // The first step of each kind.
  std::map<Row, Use> rows_;
  std::vector<const Step*> turns_;
  std::vector<std::uint8_t> order_;
};

// Returns whether saving `bytes` is worth the newer format and the code that runs the repeats.
bool is_worth_folding(const Program& program, std::int64_t bytes) {
  std::size_t weights = 0;
  for (const Buffer& buffer : program.buffers)
    weights += buffer.constant && !buffer.is_prefetched() ? buffer.bytes : 0;
  return std::cmp_greater_equal(bytes, std::max<std::size_t>(3072, weights / 100));
}

}  // namespace

void fold_bands(Schedule& schedule) {
  Program& program = schedule.program;
  const std::vector<Count> turns = count_turns(program);
  const Access cursor{program.buffers.size(), 0, kCursorBytes};
  std::vector<Step> steps;
  std::int64_t gain = 0;
  for (std::size_t first = 0; first < program.steps.size();) {
    BandFolder folder(schedule);
    std::size_t end = first;
    while (end < program.steps.size() && program.steps[end].is_band && turns[end].value() == 1 &&
           folder.add(program.steps[end]))
      ++end;
    if (folder.gain() > 0) {
      gain += folder.gain();
      folder.emit(cursor, steps);
      first = end;
    } else {
      for (end = std::max(end, first + 1); first < end; ++first)
        steps.push_back(program.steps[first]);
    }
  }
  if (!is_worth_folding(program, gain)) return;
  program.add_buffer({.type = Type::kUint8, .bytes = kCursorBytes, .home = Buffer::Home::kCursor});
  schedule.placement.offsets.push_back(0);
  program.steps = std::move(steps);
}

}  // namespace ingot
