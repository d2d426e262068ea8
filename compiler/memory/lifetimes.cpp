#include "compiler/memory/lifetimes.h"

#include <numeric>
#include <set>

#include "base/rounding.h"
#include "host/byte_map.h"

namespace ingot {
namespace {

// Follows one buffer through a run, and cuts it into pieces that each live without a break.
class Tracker {
 public:
  void read(const Access& access, std::size_t moment) {
    live_.visit(access.offset, access.end(), [&](auto, auto, Span& span) { span.last = moment; });
  }

  // Bytes that the step also reads, or leaves alone, live on.
  void write(const Access& access, std::size_t moment, bool leaves_gaps) {
    std::vector<Phase> continued;
    live_.visit(access.offset, access.end(), [&](std::size_t begin, std::size_t end, Span span) {
      (leaves_gaps || span.last == moment ? continued : ended_)
          .push_back({span.first, span.last, begin, end});
    });
    live_.assign(access.offset, access.end(), {moment, moment});
    for (const Phase& piece : continued)
      live_.assign(piece.begin, piece.end, {piece.first, moment});
  }

  std::vector<Phase> finish() {
    live_.visit(0, SIZE_MAX, [&](std::size_t begin, std::size_t end, Span span) {
      ended_.push_back({span.first, span.last, begin, end});
    });
    return std::move(ended_);
  }

 private:
  struct Span {
    std::size_t first;
    std::size_t last;

    bool operator==(const Span&) const = default;
  };

  ByteMap<Span> live_;
  std::vector<Phase> ended_;
};

// From pieces to the stretch that holds all of those that are live, for as long as that is the
// same.
std::vector<Phase> outline(const std::vector<Phase>& pieces) {
  if (pieces.size() == 1) return pieces;
  std::multimap<std::size_t, const Phase*> changes;
  for (const Phase& piece : pieces) {
    changes.emplace(piece.first, &piece);
    changes.emplace(piece.last + 1, &piece);
  }
  std::vector<Phase> phases;
  std::set<std::pair<std::size_t, std::size_t>> live;
  for (auto change = changes.begin(); change != changes.end();) {
    const std::size_t moment = change->first;
    // Bytes that one piece gives up may begin another's life in the same moment.
    for (; change != changes.end() && change->first == moment; ++change) {
      const std::pair bytes(change->second->begin, change->second->end);
      if (live.erase(bytes) == 0) live.insert(bytes);
    }
    if (live.empty()) continue;
    const Phase phase{moment, change->first - 1, live.begin()->first, live.rbegin()->second};
    if (!phases.empty() && phases.back().last + 1 == moment && phases.back().begin == phase.begin &&
        phases.back().end == phase.end) {
      phases.back().last = phase.last;
    } else {
      phases.push_back(phase);
    }
  }
  return phases;
}

}  // namespace

Lifetimes find_lifetimes(const Program& program, InPlace policy) {
  const std::size_t moments = program.steps.size() + 2;
  Lifetimes result{find_in_place(program, policy),
                   {},
                   std::vector<std::size_t>(moments + 1),
                   std::vector<std::size_t>(moments + 1)};
  std::vector<Tracker> trackers(program.buffers.size());
  const auto read = [&](Access access, std::size_t moment) {
    access = result.aliases.resolve(access);
    if (program.buffers[access.buffer].is_in_arena()) trackers[access.buffer].read(access, moment);
  };
  const auto write = [&](Access access, std::size_t moment, bool leaves_gaps = false) {
    access = result.aliases.resolve(access);
    if (program.buffers[access.buffer].is_in_arena())
      trackers[access.buffer].write(access, moment, leaves_gaps);
  };
  for (const ProgramPort& port : program.inputs) write(port.data, 0);
  for (std::size_t moment = 1; const Step& step : program.steps) {
    step.for_each_input([&](const Access& input) { read(input, moment); });
    if (step.scratch) write(*step.scratch, moment);
    write(step.output, moment++, step.footprint.leaves_gaps());
  }
  program.for_each_lasting([&](const Access& data) { read(data, moments - 1); });

  for (std::size_t buffer = 0; buffer < trackers.size(); ++buffer) {
    std::vector<Phase> pieces = trackers[buffer].finish();
    for (Phase& piece : pieces) {
      if (piece.end == program.buffers[buffer].bytes) piece.end = round_up(piece.end, kAlignment);
      // These are differences for now, modulo 2^64.
      const std::size_t bytes = piece.end - piece.begin;
      result.during[piece.first] += bytes;
      result.during[piece.last + 1] -= bytes;
      result.after[piece.first] += bytes;
      result.after[piece.last] -= bytes;
    }
    result.phases.push_back(outline(pieces));
  }
  for (auto* bytes : {&result.during, &result.after})
    std::partial_sum(bytes->begin(), bytes->end(), bytes->begin());
  return result;
}

}  // namespace ingot
