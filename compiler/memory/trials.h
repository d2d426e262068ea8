// Finds bands that meet a goal for the arena. Estimates only suggest choices, so each choice is
// packed to see what it really needs.
#pragma once

#include <optional>

#include "compiler/memory/bands.h"
#include "compiler/memory/schedule.h"

namespace ingot {

class Trials {
 public:
  // `whole` has no bands, and must outlive this.
  Trials(const Schedule& whole, const Target& target, std::size_t word_bytes,
         const BandChooser::Limits& limits = {});

  // The schedule with the least arena, which is the whole one if no bands improve on that.
  Schedule smallest() const;
  // The fastest schedule that aims at `bytes` and misses by at most `slack`, if one is found.
  std::optional<Schedule> fastest_within(std::size_t bytes, std::size_t slack = 0) const;
  // Whether some choice is estimated to need at most `bytes`.
  bool may_reach(std::size_t bytes) const;
  // The cheapest choice that is estimated to fit in `bytes`, if it reads few constants again.
  std::optional<Schedule> keep_in_cache(std::size_t bytes) const;

 private:
  Schedule pack(const BandChooser::Choice& choice, std::size_t enough_bytes) const;

  const Schedule& whole_;
  const Target& target_;
  std::size_t enough_bytes_;
  BandChooser chooser_;
};

}  // namespace ingot
