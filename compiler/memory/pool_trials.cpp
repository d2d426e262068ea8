// Bands add instructions, but they shrink tensors to a few rows, which a small pool can hold. So
// each trial scores the instructions that its bands add, plus the delay of the slower pools:
//
//   bands aim at   bands add   accesses in the slow pool     score
//   no bands               0                   900,000     900,000
//   32,000            60,000                    50,000     110,000   the best
//   20,000           150,000                         -           -   not placed: it cannot win
//
// No trial that decides the least size depends on the size of the last pool, or on the room. A
// compile with the size that a refusal names therefore repeats that trial, and succeeds.
#include "compiler/memory/pool_trials.h"

#include <set>

#include "compiler/memory/pools.h"
#include "compiler/memory/trials.h"
#include "host/error.h"

namespace ingot {

PoolTrials::PoolTrials(const Target& target, std::vector<RamPool> pools,
                       std::optional<std::size_t> room)
    : target_(target), pools_(std::move(pools)), room_(room) {}

void PoolTrials::try_placed(const Schedule& schedule) {
  if (is_hopeless(schedule.band_cost)) return;
  std::size_t first = 0;
  while (first + 1 < pools_.size() && pools_[first].bytes < schedule.placement.arena_bytes) ++first;
  consider(schedule.program, move_to_pool(schedule.placement, pools_, first), schedule.band_cost);
  if (first != 0) try_divided(schedule.program, schedule.band_cost);
}

void PoolTrials::try_bands(const Schedule& whole, std::size_t cold_bytes) {
  try_placed(whole);
  if (is_hopeless(1)) return;
  const Trials trials(whole, target_, 1);
  if (const std::optional<Schedule> fastest = trials.fastest_within(pools_[0].bytes))
    try_placed(*fastest);
  if (pools_.size() > 1) {
    // The aims are what the faster pools hold together, and even steps down to the least.
    constexpr std::size_t kSteps = 8;
    constexpr auto kOverlap = BandChooser::Overlap::kInputsOnly;
    const BandChooser& chooser = trials.chooser();
    const std::size_t least = chooser.least_bytes(kOverlap);
    const std::size_t most = std::max(whole.placement.live_bytes, least);
    std::set<std::size_t, std::greater<>> aims;
    for (std::size_t i = 0; i < kSteps; ++i) aims.insert(least + (most - least) * i / kSteps);
    for (std::size_t i = 0, held = 0; i + 1 < pools_.size(); ++i) {
      held += std::min(pools_[i].bytes, most);
      for (const std::size_t aim : {held, held + cold_bytes}) aims.insert(std::max(aim, least));
    }
    std::set<std::vector<Banding>> tried{{}};
    for (const std::size_t aim : aims) {
      const BandChooser::Choice choice = chooser.cheapest_within(aim, kOverlap);
      if (is_hopeless(choice.cost) || !tried.insert(choice.chains).second) continue;
      try_divided(chooser.apply(choice), choice.cost);
    }
  }
  if (!has_fit()) try_placed(trials.smallest());
}

void PoolTrials::try_for_room(const Schedule& schedule) {
  const Least least = least_;
  try_placed(schedule);
  least_ = least;
}

// If the pools together exceed the room, the first gives up the excess. What it then cannot hold
// often fits in the gaps of the others.
void PoolTrials::try_divided(const Program& program, std::uint64_t band_cost) {
  Placement placement = place_in_pools(program, target_, pools_);
  consider(program, placement, band_cost);
  const Least least = least_;
  const std::size_t room = room_.value_or(SIZE_MAX);
  std::vector<RamPool> smaller = pools_;
  for (int tries = 0; tries < 3 && placement.arena_bytes > room; ++tries) {
    const std::size_t others = placement.arena_bytes - placement.pools[0].bytes;
    if (others >= room) break;
    smaller[0].bytes = room - others;
    placement = place_in_pools(program, target_, smaller);
    placement.pools[0].bank = pools_[0];
    consider(program, placement, band_cost);
  }
  least_ = least;
}

Schedule PoolTrials::take_best(std::size_t fixed_bytes) {
  if (best_) return std::move(*best_);
  require(least_.total_bytes == SIZE_MAX,
          "in these pools it does not fit in --ram. The least is {}",
          least_.total_bytes + fixed_bytes);
  const RamPool& last = pools_.back();
  fail("it does not fit in {}. The least that fits is --pool {}={}, or give one more pool",
       pools_.size() == 1 ? "its pool" : "its pools", last.name, least_.last_pool_bytes);
}

bool PoolTrials::is_hopeless(std::uint64_t band_cost) const {
  return best_ && room_ != MemoryOptions::kLeastRam &&
         static_cast<double>(band_cost) >= best_score_;
}

void PoolTrials::consider(const Program& program, Placement placement, std::uint64_t band_cost) {
  const std::size_t last_bytes = placement.pools.back().bytes;
  least_.last_pool_bytes = std::min(least_.last_pool_bytes, last_bytes);
  if (last_bytes > pools_.back().bytes) return;
  least_.total_bytes = std::min(least_.total_bytes, placement.arena_bytes);
  if (placement.arena_bytes > room_.value_or(SIZE_MAX)) return;
  const double score = room_ == MemoryOptions::kLeastRam
                           ? static_cast<double>(placement.arena_bytes)
                           : static_cast<double>(band_cost) + estimate_delay(program, placement);
  if (best_ && score >= best_score_) return;
  best_ = {program, std::move(placement), band_cost};
  best_score_ = score;
}

}  // namespace ingot
