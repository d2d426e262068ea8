// Searches for the schedule that runs fastest in the user's pools.
#pragma once

#include <optional>

#include "compiler/memory/schedule.h"

namespace ingot {

// Collects schedules, divides the arena of each among the pools, and keeps the best that fits.
class PoolTrials {
 public:
  // `room` limits the sum of the pools' sizes. With `MemoryOptions::kLeastRam`, the best schedule
  // is the one with the smallest sum, and otherwise it is the fastest.
  PoolTrials(const Target& target, std::vector<RamPool> pools, std::optional<std::size_t> room);

  // Tries a schedule that was placed in one arena, both divided and whole in one pool.
  void try_placed(const Schedule& schedule);
  // The same for a schedule that was made to fit the room, and so says nothing about the least.
  void try_for_room(const Schedule& schedule);
  // Tries `whole`, which has no bands, and choices of bands for it. The first pool need not hold
  // `cold_bytes` of what is live.
  void try_bands(const Schedule& whole, std::size_t cold_bytes);

  bool has_fit() const { return best_.has_value(); }
  // Returns the best schedule. If none fits, throws with the least sizes that would. A budget for
  // RAM is `fixed_bytes` more than `room`.
  Schedule take_best(std::size_t fixed_bytes);

 private:
  // Among all trials, the smallest last pool. Among those that fit the pools, the smallest sum.
  struct Least {
    std::size_t last_pool_bytes = SIZE_MAX;
    std::size_t total_bytes = SIZE_MAX;
  };

  void try_divided(const Program& program, std::uint64_t band_cost);
  bool is_hopeless(std::uint64_t band_cost) const;
  void consider(const Program& program, Placement placement, std::uint64_t band_cost);

  const Target& target_;
  std::vector<RamPool> pools_;
  std::optional<std::size_t> room_;
  std::optional<Schedule> best_;
  double best_score_ = 0;
  Least least_;
};

}  // namespace ingot
