// Choosing which steps to run in bands.
#pragma once

#include "compiler/memory/chain.h"

namespace ingot {

// Steps that run as one chain.
struct Banding {
  std::size_t first;
  std::size_t end;
  std::uint32_t height;

  auto operator<=>(const Banding&) const = default;
};

// Estimates every chain that could lower the peak, and picks among them by dynamic programming.
// Only packing can tell whether outputs really fit into the rows that were consumed, so there are
// two guesses at that.
class BandChooser {
 public:
  enum class Overlap : std::uint8_t { kAny, kInputsOnly };

  struct Choice {
    std::vector<Banding> chains;
    std::uint64_t cost = 0;
  };

  // Which chains are worth estimating. By default, all are.
  struct Limits {
    // The most instructions that a choice may add.
    std::uint64_t most_cost = UINT64_MAX;
    // Steps that fit in so many bytes need no bands.
    std::size_t enough_bytes = 0;
  };

  BandChooser(const Program& program, std::size_t word_bytes, const Limits& limits);

  // The least arena that any choice within the limit on cost is estimated to need.
  std::size_t least_bytes(Overlap overlap) const;
  // The cheapest choice within an estimate, which must be at least that.
  Choice cheapest_within(std::size_t bytes, Overlap overlap) const;
  Program apply(const Choice& choice) const;

 private:
  struct Option {
    Banding chain;  // Of height zero for a step that runs whole.
    std::array<std::size_t, 2> bytes;
    std::uint64_t cost;
  };

  std::size_t least_bytes_at_any_cost(Overlap overlap) const;

  ChainContext context_;
  std::uint64_t most_cost_;
  std::vector<Option> options_;  // In the order of their first steps.
};

}  // namespace ingot
