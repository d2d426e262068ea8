// A run of a plan on the host, beside runs that mimic other machines' rounding.
//
// In those, each step that rounds is perturbed. How far their results then stray gives each step's
// tolerance, whatever the model amplifies or cancels. An integer result that changes shows that the
// input is too near the edge of a bucket, a branch or a tie, and all that follows it is unchecked.
#pragma once

#include <ingot/runner.h>

#include <functional>

#include "compiler/program/program.h"
#include "compiler/self_test/sample.h"
#include "format/plan_generated.h"

namespace ingot {

struct Rehearsal {
  // Set if a run failed on this input; the rest is then incomplete.
  Status failure;
  // These six are those of `fb::SelfTest`. There is no second run if the plan has no state, or if
  // that run fails on this input.
  std::vector<fb::FingerprintT> steps;
  std::vector<fb::FingerprintT> outputs;
  std::vector<fb::FingerprintT> second_run;
  bool second_run_differs = false;
  std::uint32_t stream_runs = 0;
  std::uint32_t stream_hash = 0;

  // For each input of each step.
  std::vector<std::vector<Sample>> samples;
  std::size_t unchecked_steps = 0;
  // NaN or infinity in an output, which would hide errors.
  bool has_nonfinite_output = false;
};

inline bool has_nonfinite(const fb::FingerprintT& print) {
  return print.check == fb::Check::Floats && print.hash != 0;
}

// Gives every input its value for the run of that number. Several threads may call it at once.
using WriteInputs = std::function<void(Runner& runner, std::uint32_t run)>;

Rehearsal rehearse(const Plan& plan, const Program& program, const WriteInputs& write_inputs);

}  // namespace ingot
