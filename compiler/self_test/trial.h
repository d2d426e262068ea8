// Tries several recipes of input values on one step, and turns the best into a probe with its
// digest and its tolerance.
#pragma once

#include <optional>

#include "compiler/self_test/host_runner.h"
#include "compiler/self_test/recipes.h"

namespace ingot {

// A probe while the compiler builds it. Unlike the plan's `fb::Probe`, it owns its fills and sums
// instead of pointing into the self-test's shared arrays.
struct Probe {
  std::uint32_t step = 0;
  std::uint32_t turns = 1;
  Recipe recipe;
  std::uint32_t seed = 1;

  std::uint32_t hash = 0;
  std::uint32_t tolerance = 0;
  int exponent = 0;
  std::vector<std::uint32_t> sums;

  // The smallest error in one element that the probe is sure to detect, as a fraction of the size
  // of a typical element. Lower is better.
  double blur = 0;
};

// Runs candidate probes of one step on the host. Each probe fills the inputs and runs the step
// `turns` times.
//
// An input that a recipe does not fill keeps the bytes that it had when the trial was constructed,
// and `turns` must then be 1. If the step's results are exact, a successful call leaves the probe's
// result in the step's output, where a later step's probe can read it.
class Trial {
 public:
  Trial(HostRunner& host, std::uint32_t step, std::uint32_t turns);

  // Returns the best probe among up to `tries` combinations of a preferred recipe and a seed, or
  // uses a fallback recipe if none of those works. A probe whose results contain NaN or infinities
  // is a last resort, unless `expects_nonfinite` is set. Returns nothing if no recipe works.
  std::optional<Probe> find_best(const Recipes& recipes, std::uint32_t tries,
                                 bool expects_nonfinite);
  // Makes the probe for one recipe and seed. Returns nothing if the step fails, or if rounding
  // could decide whether a result is finite. A step that computes floats must also give only finite
  // results, unless `allows_nonfinite` is set.
  std::optional<Probe> measure(const Recipe& recipe, std::uint32_t seed, bool allows_nonfinite);

 private:
  // Fills the inputs from `recipe` and runs the step, once for each turn, and calls `visit` with
  // each turn's output. Returns false if the step fails.
  template <typename Visit>
  bool run_turns(const Recipe& recipe, std::uint32_t seed, Perturbation* perturbation, Visit visit);
  // Returns the outputs of all turns, concatenated, without the gaps that the step does not write.
  // Returns nothing if the step fails.
  std::optional<Bytes> collect(const Recipe& recipe, std::uint32_t seed);
  // Returns the largest Euclidean distance by which a perturbation moves any block of `results`.
  // Returns nothing if a perturbed run fails, or changes which results are finite.
  std::optional<double> find_deviation(const Probe& probe, std::span<const std::byte> results);

  HostRunner& host_;
  std::uint32_t index_;
  const Step& step_;
  const fb::Step& placed_;
  Type type_;
  std::uint32_t turns_;
  // If the step runs in place, a copy of the input bytes that its output overwrites, so that each
  // attempt can restore them. Otherwise empty.
  Bytes overwritten_;
  // The fills that put the step's prefetched weights in place. Every probe of the step has them.
  Recipe weights_;
};

}  // namespace ingot
