// Probes, the part of the self-test that tests steps in isolation. A probe fills one step's inputs
// with data that is identical on every machine, runs the step, and checks a digest of its output.
// Rounding in earlier steps therefore cannot affect the result, and the compiler can choose data
// that hits a kernel's edge cases. A probe may repeat this with fresh data; each repetition is
// called a turn.
//
// The compiler and the device share these definitions, and existing plans depend on every detail of
// them.
#pragma once

#include <ingot/runner.h>

#include "format/schema.h"
#include "kernels/entry/entry.h"
#include "runtime/checks.h"

namespace ingot {

// Limits on the work that a plan's probes can demand: the maximum number of turns (repetitions) of
// one probe, and the maximum number of passes that the list of probes makes over the steps.
inline constexpr std::uint32_t kMostProbeTurns = 64;
inline constexpr std::uint32_t kMostProbePasses = 4;

// Calls `fill_tensor` on the operand of `step` that `fill` names. Returns false if `fill` is
// malformed.
bool make_fill(Runner& runner, const fb::Step& step, const fb::Fill& fill,
               std::span<const std::byte> values, Random& random);

// `digest_outputs` returns the CRC-32 of all the runner's outputs. `digest_outputs_and_state`
// returns the CRC-32 of the outputs followed by the model's state.
std::uint32_t digest_outputs(const Runner& runner);
std::uint32_t digest_outputs_and_state(const Runner& runner);

// Determines which steps a self-test checks, whether by a fingerprint or by a probe.
class Coverage {
 public:
  explicit Coverage(const fb::SelfTest& test) : test_(test), probes_(span_of(test.probes())) {}

  // Returns true if the self-test checks step `index`. Calls must be in ascending order of `index`.
  bool has_step(std::uint32_t index) {
    while (!probes_.empty() && probes_[0].step() < index) probes_ = probes_.subspan(1);
    return at(test_.steps(), index).check() != fb::Check::Unchecked ||
           (!probes_.empty() && probes_[0].step() == index);
  }

 private:
  const fb::SelfTest& test_;
  std::span<const fb::Probe> probes_;
};

// Runs step `next` alone, makes sure that its result is in the runner's memory, and sets `next` to
// the step that a run would take after it.
Status run_step(Runner& runner, std::uint32_t& next);

// Runs the probes of `test` in order, and stops at the first failure. A failure always has
// `Status::step` set.
Status run_probes(Runner& runner, const fb::SelfTest& test);

// Makes each step of a repeat of bands run with the operands of its first turn.
void rewind_bands(Runner& runner);

}  // namespace ingot
