// A run of a plan on the host, beside runs that mimic other machines' rounding.
//
// The reference run uses the portable kernels. In the others, each step that rounds has its float
// inputs and results nudged by far more than any real rounding error. How far their results then
// stray gives each step's tolerance, whatever the model amplifies or cancels; and an integer result
// that changes shows that the input is too near the edge of a bucket, a branch or a tie.
#pragma once

#include <ingot/runner.h>

#include <functional>

#include "compiler/lower/program.h"
#include "runtime/plan_generated.h"

namespace ingot {

struct Rehearsal {
  // Set if a run failed on this input; the rest is then incomplete.
  Status failure;
  std::vector<fb::FingerprintT> steps;
  std::vector<fb::FingerprintT> outputs;
  std::size_t unchecked_steps = 0;
  // NaN or infinity in an output, which would hide errors.
  bool has_nonfinite_output = false;
};

// Gives every input its value. Several threads may call it at once.
using WriteInputs = std::function<void(Runner& runner)>;

// With large regions the runs take turns, so that only one arena is in memory.
Rehearsal rehearse(const Plan& plan, const Program& program, const WriteInputs& write_inputs);

}  // namespace ingot
