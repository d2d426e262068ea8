// Finds lifetimes by replaying a program's reads and writes. It tracks ranges of bytes, and not
// whole buffers, so a tensor can die or come to life a part at a time.
//
// In this example, a run may overwrite its input x, and y is computed in two bands. Each # marks a
// moment in which the bytes are live:
//
//   moment        0       1          2             3             4
//                 start   a = f(x)   band 1 of y   band 2 of y   end
//   x[0, 32)      #       #
//   a[0, 32)              #          #
//   a[32, 64)             #          #             #
//   y[0, 16)                         #             #             #
//   y[16, 32)                                      #             #
//   `during`      32      96         80            64            32
//   `after`       32      64         48            32            0
//
// The peak is 96 bytes. Buffer a has two phases: bytes [0, 64) in moments 1 and 2, and bytes
// [32, 64) in moment 3.
#include "compiler/memory/lifetimes.h"

#include <numeric>
#include <set>

#include "base/rounding.h"
#include "host/byte_map.h"

namespace ingot {
namespace {

// Records the reads and writes of one buffer during a run, and divides the buffer into pieces. A
// piece is a range of bytes that is live for one unbroken interval of moments.
class Tracker {
 public:
  void read(const Access& access, std::size_t moment) {
    live_.visit(access.offset, access.end(), [&](auto, auto, Span& span) { span.last = moment; });
  }

  // A write usually ends the lifetime of the old bytes and starts a new one. The old lifetime
  // continues instead if the same step also reads those bytes, or if the step leaves gaps in its
  // output, where the old bytes survive.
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

// Converts a buffer's pieces into its phases. Each phase has the smallest range of bytes that
// covers all the live pieces, and lasts for as long as that range stays the same.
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
    // Each change toggles a range of bytes in `live`. One piece may end in the same moment in which
    // another begins on the same bytes, and toggling handles those two changes in either order.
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
      // `during` and `after` first collect the change at each moment, modulo 2^64. The prefix sums
      // below turn the changes into totals.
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
