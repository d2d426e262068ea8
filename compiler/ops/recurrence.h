// Runs a recurrent layer over time: unrolled if the sequence is short, and otherwise as a repeat.
#pragma once

#include <functional>

#include "compiler/ir/graph.h"

namespace ingot {

struct Recurrence {
  // The inputs, each [time, batch, features]. The first two axes may be bounded.
  Values sequences;
  // Returns the part of the work that needs no state, for any run of time steps of `sequences`.
  std::function<Value(const Values& sequences)> project;
  // Computes one time step from its [batch, ...] part of the projection and its int64 `time`. It
  // updates `states`, which are each [batch, width], and returns the step's output.
  std::function<Value(Value projected, Value time, Values& states)> step;
  bool is_reversed = false;
};

// Returns the outputs of all time steps in the order of the inputs, and leaves the last states in
// `states`.
Value recur_over(const Recurrence& layer, Values& states);

// Throws if `turns` are too many to unroll. Such a loop is endless or would make the plan huge.
void check_unrolling(std::int64_t turns);

}  // namespace ingot
