// Runs a plan's steps inside the compiler, with results that are the same on every host.
#pragma once

#include <ingot/runner.h>

#include <future>

#include "base/random.h"
#include "compiler/program/program.h"

namespace ingot {

// Returns whether one run of `plan` takes so long that the compiler should make as few runs as it
// can.
inline bool is_slow_to_run(const Plan& plan) { return plan.work() >= 200'000'000; }

// Returns the `std::async` policy for starting `runners` runners of `plan`. They run in parallel if
// the plan has enough work to justify threads and the extra arenas are small. Otherwise they run
// one after another, so that only one arena is in memory at a time.
std::launch launch_policy(const Plan& plan, std::size_t runners);

// A perturbation simulates another machine's rounding. It changes each float by 23 to 45 units in
// the last place, which is far more than real rounding does, and flushes subnormals to zero.
struct Perturbation {
  Random dice;
  // Either 1 or -1. Two perturbations with equal `dice` and opposite directions change each value
  // by opposite amounts.
  int direction;
  // Whether the earlier steps of this run were perturbed too. If so, an input that comes from steps
  // that round is already perturbed, and is not perturbed again.
  bool has_moved_earlier_steps = false;
};

class HostRunner {
 public:
  // `plan` must have been assembled from `program`.
  HostRunner(const Plan& plan, const Program& program);
  HostRunner(const HostRunner&) = delete;
  HostRunner& operator=(const HostRunner&) = delete;

  // Returns the underlying runner, through which callers read and write the arena, the state and
  // the external buffers.
  Runner& runner() { return portable_; }
  const Program& program() const { return program_; }

  // Runs one step. If `perturbation` is given and the step rounds, the step's float inputs are
  // perturbed before it runs, and its results afterwards. The inputs are then restored.
  Status run(std::uint32_t step, Perturbation* perturbation = nullptr);

 private:
  // What a step would do if it ran now, which varies in a repeat of bands.
  struct Turn {
    const Step& step;
    fb::Band band;
  };

  Turn find_turn(std::uint32_t index) const;
  Runner create(const Plan& plan, Isa isa);
  Status run_perturbed(std::uint32_t step, Perturbation& perturbation);

  const Program& program_;
  Bytes arena_;
  Bytes state_;
  Bytes external_;
  Runner portable_;
  // Runs the steps whose results have the same bits on every instruction set. It uses SIMD kernels
  // only if the plan is slow to run. Otherwise the expected results come from the portable kernels,
  // so that a self-test on this host also checks the host's SIMD kernels.
  Runner exact_;
  // For each buffer, whether all of its bytes are written by steps that round.
  std::vector<bool> holds_rounded_;
  std::array<Bytes, kMaxInputs> saved_inputs_;
};

}  // namespace ingot
