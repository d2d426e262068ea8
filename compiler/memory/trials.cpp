// Tries choices of bands by packing them. A packed arena can be larger than its estimate, so the
// trials ask `BandChooser` for its cheapest choice within each of several limits on the estimate.
//
// For example, if the lowest estimate of any choice is 640 bytes, `fastest_within(1000)` lowers its
// limit by 360 * (turn / 6)^2. It might go like this:
//
//   turn   limit   cheapest choice   its cost   packed arena
//   0      1000    A                 2000       1040, which is too large
//   1       990    A                 2000       already tried
//   2       960    B                 3000       992, which fits
//   3       910    C                 5000       not packed: C costs more than B, so stop
//
// `smallest` goes the other way. It starts with a limit of 640. If that choice packs into 736
// bytes, the next limits are 656, 672 and so on, in sixths of the way up to the best arena so far.
// Both searches run once for each value of `Overlap`.
#include "compiler/memory/trials.h"

#include <set>

namespace ingot {
namespace {

using Overlap = BandChooser::Overlap;
constexpr std::array kOverlaps{Overlap::kAny, Overlap::kInputsOnly};
// The number of intervals into which a search divides its range of estimates, for each `Overlap`.
constexpr std::size_t kTries = 6;

std::uint64_t constant_bytes_read(const Program& program) {
  std::uint64_t bytes = 0;
  for (const Step& step : program.steps)
    step.for_each_input([&](const Access& input) {
      bytes += program.buffers[input.buffer].constant ? input.bytes : 0;
    });
  return bytes;
}

}  // namespace

Trials::Trials(const Schedule& whole, const Target& target, std::size_t word_bytes,
               const BandChooser::Limits& limits)
    : whole_(whole),
      target_(target),
      enough_bytes_(limits.enough_bytes),
      chooser_(whole.program, word_bytes, limits) {}

// Starts at the lowest estimate and raises the limit on the estimate in each turn, for as long as
// the lowest estimate is below the best packed arena so far.
Schedule Trials::smallest() const {
  Schedule best = whole_;
  std::set<std::vector<Banding>> tried{{}};
  for (const Overlap overlap : kOverlaps) {
    const std::size_t least = std::max(chooser_.least_bytes(overlap), enough_bytes_);
    for (std::size_t turn = 0; turn < kTries && least < best.placement.arena_bytes; ++turn) {
      const std::size_t estimate = least + (best.placement.arena_bytes - least) * turn / kTries;
      const BandChooser::Choice choice = chooser_.cheapest_within(estimate, overlap);
      if (!tried.insert(choice.chains).second) continue;
      Schedule trial = pack(choice, enough_bytes_);
      if (trial.placement.arena_bytes < best.placement.arena_bytes) best = std::move(trial);
    }
  }
  return best;
}

// Starts with `bytes` as the limit on the estimate, and lowers the limit until a choice really fits
// when it is packed.
std::optional<Schedule> Trials::fastest_within(std::size_t bytes, std::size_t slack) const {
  std::optional<Schedule> best;
  std::uint64_t best_cost = UINT64_MAX;
  for (const Overlap overlap : kOverlaps) {
    const std::size_t least = chooser_.least_bytes(overlap);
    std::vector<Banding> last;
    for (std::size_t turn = 0; turn <= kTries && least <= bytes; ++turn) {
      const std::size_t estimate = bytes - (bytes - least) * turn * turn / (kTries * kTries);
      const BandChooser::Choice choice = chooser_.cheapest_within(estimate, overlap);
      if (choice.cost >= best_cost) break;
      if (std::exchange(last, choice.chains) == choice.chains) continue;
      if (Schedule trial = pack(choice, bytes); trial.placement.arena_bytes <= bytes + slack) {
        best = std::move(trial);
        best_cost = choice.cost;
      }
    }
  }
  return best;
}

bool Trials::may_reach(std::size_t bytes) const {
  return chooser_.least_bytes(Overlap::kAny) <= bytes;
}

std::optional<Schedule> Trials::keep_in_cache(std::size_t bytes) const {
  if (chooser_.least_bytes(Overlap::kInputsOnly) > bytes) return std::nullopt;
  Schedule banded = pack(chooser_.cheapest_within(bytes, Overlap::kInputsOnly), 0);
  const bool pays = constant_bytes_read(banded.program) <=
                    constant_bytes_read(whole_.program) + whole_.placement.arena_bytes;
  return pays ? std::optional(std::move(banded)) : std::nullopt;
}

Schedule Trials::pack(const BandChooser::Choice& choice, std::size_t enough_bytes) const {
  Program program = chooser_.apply(choice);
  Placement placement = place(program, target_, enough_bytes);
  return {std::move(program), std::move(placement), choice.cost};
}

}  // namespace ingot
