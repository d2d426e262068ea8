// Runs a plan's steps inside the compiler, with results that are the same on every host.
#pragma once

#include <ingot/runner.h>

#include <future>

#include "base/random.h"
#include "compiler/program/program.h"

namespace ingot {

// Whether a run takes long enough that the compiler should make as few as it can.
inline bool is_slow_to_run(const Plan& plan) { return plan.work() >= 200'000'000; }

// How to start each of so many runners. They run side by side if that is worth a thread and takes
// little memory, and otherwise in turn, so that only one arena is in memory.
std::launch launch_policy(const Plan& plan, std::size_t runners);

// Stands in for another machine's rounding. It moves each float by 23 to 45 units in its last
// place, which is far more than real rounding does, and flushes subnormals to zero.
struct Perturbation {
  Random dice;
  // 1 or -1. With the same dice, the other direction moves each value the other way.
  int direction;
  // If so, the results of those steps need not be moved again as inputs.
  bool has_moved_earlier_steps = false;
};

class HostRunner {
 public:
  // `plan` was assembled from `program`.
  HostRunner(const Plan& plan, const Program& program);
  HostRunner(const HostRunner&) = delete;
  HostRunner& operator=(const HostRunner&) = delete;

  // For reading and writing the regions.
  Runner& runner() { return portable_; }
  const Program& program() const { return program_; }

  // With a perturbation, a step that rounds has its float inputs and its results moved. The inputs
  // are restored afterwards.
  Status run(std::uint32_t step, Perturbation* perturbation = nullptr);

 private:
  Runner create(const Plan& plan, Isa isa);
  Status run_perturbed(std::uint32_t step, Perturbation& perturbation);

  const Program& program_;
  Bytes arena_;
  Bytes state_;
  Bytes external_;
  Runner portable_;
  // For the steps that give the same bits on every instruction set. It is portable too unless the
  // plan is slow to run, so that the self-test on this host checks its SIMD kernels as well.
  Runner exact_;
  // Whether all of each buffer comes from steps that round.
  std::vector<bool> holds_rounded_;
  std::array<Bytes, kMaxInputs> saved_inputs_;
};

}  // namespace ingot
