// A rehearsal finds the results that a self-test should expect. It runs the plan on the host once
// as the reference, and up to four more times to mimic other machines' rounding.
//
// In those extra runs, every step that rounds is perturbed. The distance between their results and
// the reference sets each step's tolerance, so the tolerance follows whatever the model amplifies
// or cancels. If an integer result changes, the input is too near a bucket's boundary, a branch's
// threshold or a tie. That result, and all that depends on it, then gets no fingerprint.
#pragma once

#include <ingot/runner.h>

#include <functional>

#include "compiler/program/program.h"
#include "compiler/self_test/sample.h"
#include "format/plan_generated.h"

namespace ingot {

struct Rehearsal {
  // The error, if a run failed on this input. The other members are then incomplete. As with any
  // `Status`, it converts to true on success.
  Status status;
  // The next six members become the fields of the same names in `fb::SelfTest`. `second_run` is
  // empty if the plan has neither state nor lengths, or if the second run fails on this input.
  std::vector<fb::FingerprintT> steps;
  std::vector<fb::FingerprintT> outputs;
  std::vector<fb::FingerprintT> second_run;
  bool second_run_differs = false;
  std::uint32_t stream_runs = 0;
  std::uint32_t stream_hash = 0;

  // `samples[step][input]` summarises the values of that input in the reference run.
  std::vector<std::vector<Sample>> samples;
  std::size_t unchecked_steps = 0;
  // How many of the unchecked steps are in branches that the run did not take.
  std::size_t skipped_steps = 0;
  // Whether an output contains NaN or an infinity, which would hide errors from the self-test.
  bool has_nonfinite_output = false;
};

inline bool has_nonfinite(const fb::FingerprintT& print) {
  return print.check == fb::Check::Floats && print.hash != 0;
}

// A callback that writes all of the plan's inputs for run number `run`, counted from zero. Several
// threads may call it at once.
using WriteInputs = std::function<void(Runner& runner, std::uint32_t run)>;

Rehearsal rehearse(const Plan& plan, const Program& program, const WriteInputs& write_inputs);

}  // namespace ingot
