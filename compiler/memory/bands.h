// Chooses which steps of a program to run in bands, that is, a few rows at a time. chain.h
// describes bands and chains.
#pragma once

#include "compiler/memory/chain.h"

namespace ingot {

// The steps from `first` to before `end`, run as one chain in bands of up to `height` rows.
struct Banding {
  std::size_t first;
  std::size_t end;
  std::uint32_t height;

  auto operator<=>(const Banding&) const = default;
};

// Estimates the RAM and the cost of every chain that could lower the peak of live bytes, and picks
// among those chains by dynamic programming.
class BandChooser {
 public:
  // Which consumed rows a chain's outputs are assumed to reuse: those of any tensor that the chain
  // reads, or only those of the plan's inputs. Only packing can tell whether the outputs really fit
  // there, so each chain has an estimate for both assumptions.
  enum class Overlap : std::uint8_t { kAny, kInputsOnly };

  // A set of chains that share no step, and roughly the number of instructions that they add to a
  // run.
  struct Choice {
    std::vector<Banding> chains;
    std::uint64_t cost = 0;
  };

  // Limits which chains are estimated. The default values exclude no chain.
  struct Limits {
    // The maximum number of instructions that a choice may add to a run.
    std::uint64_t most_cost = UINT64_MAX;
    // A chain is skipped if its steps need at most this many bytes of arena without bands.
    std::size_t enough_bytes = 0;
  };

  BandChooser(const Program& program, std::size_t word_bytes, const Limits& limits);

  // Returns the smallest estimated arena of any choice that costs at most `Limits::most_cost`.
  std::size_t least_bytes(Overlap overlap) const;
  // Returns the choice that adds the fewest instructions, among those whose estimated arena is at
  // most `bytes`. `bytes` must be at least `least_bytes(overlap)`.
  Choice cheapest_within(std::size_t bytes, Overlap overlap) const;
  // Returns a copy of the program in which the chains of `choice` run in bands.
  Program apply(const Choice& choice) const;

 private:
  struct Option {
    Banding chain;  // A height of zero means a single step that runs whole, without bands.
    // The estimated arena for each value of `Overlap`.
    std::array<std::size_t, 2> bytes;
    std::uint64_t cost;
  };

  std::size_t least_bytes_at_any_cost(Overlap overlap) const;

  ChainContext context_;
  std::uint64_t most_cost_;
  std::vector<Option> options_;  // Sorted by `chain.first`.
};

}  // namespace ingot
