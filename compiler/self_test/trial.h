// Tries recipes on one step, and turns the best into a probe with its digest and its tolerance.
#pragma once

#include <optional>

#include "compiler/self_test/host_runner.h"
#include "compiler/self_test/recipes.h"

namespace ingot {

// An `fb::Probe` that holds its own fills and sums.
struct Probe {
  std::uint32_t step = 0;
  std::uint32_t turns = 1;
  Recipe recipe;
  std::uint32_t seed = 1;

  std::uint32_t hash = 0;
  std::uint32_t tolerance = 0;
  int exponent = 0;
  std::vector<std::uint32_t> sums;

  // The least error in one element that is sure to show, over the size of a typical element.
  double blur = 0;
};

// Inputs that a recipe leaves out keep the bytes that they have when the trial is constructed, and
// there is then only one turn. After a success, an exact result of the probe is in the step's
// output.
class Trial {
 public:
  Trial(HostRunner& host, std::uint32_t step, std::uint32_t turns);

  // Compares up to `tries` pairs of a preferred recipe and a seed. It takes results with NaN or
  // infinities only as a last resort, unless they are expected.
  std::optional<Probe> find_best(const Recipes& recipes, std::uint32_t tries,
                                 bool expects_nonfinite);
  // Empty if the step fails, or if rounding could make a result finite or not.
  std::optional<Probe> measure(const Recipe& recipe, std::uint32_t seed, bool allows_nonfinite);

 private:
  // Gives `visit` the output of each turn. Returns false if the step fails.
  template <typename Visit>
  bool run_turns(const Recipe& recipe, std::uint32_t seed, Perturbation* perturbation, Visit visit);
  // The outputs of all turns, without their gaps.
  std::optional<Bytes> collect(const Recipe& recipe, std::uint32_t seed);
  // The furthest that perturbations move a block of the results.
  std::optional<double> find_deviation(const Probe& probe, std::span<const std::byte> results);

  HostRunner& host_;
  std::uint32_t index_;
  const Step& step_;
  const fb::Step& placed_;
  Type type_;
  std::uint32_t turns_;
  // What the output held at first, if the step runs in place.
  Bytes overwritten_;
};

}  // namespace ingot
