// Searches for bands that make the arena fit a goal. The estimates of `BandChooser` only suggest
// choices, so each trial packs one choice to find the arena that it really needs.
#pragma once

#include <optional>

#include "compiler/memory/bands.h"
#include "compiler/memory/schedule.h"

namespace ingot {

class Trials {
 public:
  // `whole` is the program's schedule without bands. It must outlive this object.
  Trials(const Schedule& whole, const Target& target, std::size_t word_bytes,
         const BandChooser::Limits& limits = {});

  // Returns the schedule with the smallest arena that the trials find. That is the schedule without
  // bands if no bands improve on it.
  Schedule smallest() const;
  // Returns the fastest schedule found whose arena is at most `bytes + slack`, or nothing. The
  // estimates and the packer aim at `bytes`.
  std::optional<Schedule> fastest_within(std::size_t bytes, std::size_t slack = 0) const;
  // Returns whether some choice of bands is estimated to need an arena of at most `bytes`.
  bool may_reach(std::size_t bytes) const;
  // Returns the schedule of the cheapest choice of bands that is estimated to fit in `bytes`. Each
  // band reads its weights again, so this returns nothing if those extra reads exceed the size of
  // the arena without bands. It also returns nothing if no choice fits.
  std::optional<Schedule> keep_in_cache(std::size_t bytes) const;

  const BandChooser& chooser() const { return chooser_; }

 private:
  Schedule pack(const BandChooser::Choice& choice, std::size_t enough_bytes) const;

  const Schedule& whole_;
  const Target& target_;
  std::size_t enough_bytes_;
  BandChooser chooser_;
};

}  // namespace ingot
