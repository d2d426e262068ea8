// What a graph records about its repeats and run-time checks while it is built, and the policy for
// its loops.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/ir/op.h"

namespace ingot {

struct ControlPolicy {
  // Whether the plan may have repeats and lengths, which need format 2.
  bool is_allowed = true;
  // A loop with a fixed count is unrolled if that takes at most about this many steps.
  std::int64_t unrolled_steps = 1024;
  // Likewise, the most time steps of a recurrent layer that is unrolled.
  std::int64_t unrolled_time_steps = 256;
  // The most bytes of input products that a recurrent layer computes ahead.
  std::size_t bytes_ahead = SIZE_MAX;
  // The steps that copies of the model for shorter lengths may add, besides a share of its weights.
  std::int64_t steps_for_lengths = 4096;
  // The bound on the turns of a loop whose count depends on the data.
  std::optional<std::int64_t> max_turns;
};

struct ControlFlow {
  ControlPolicy policy;
  // The `op::Turn` of the repeat that is being built, or null at the top level.
  Value turn = nullptr;
  // Nodes that must run although nothing reads them, because they can fail. The end of a repeat
  // takes over those of its body.
  Values checks;
  std::size_t repeats_made = 0;
  // Whether any extent or counter has become a value of the run.
  bool has_lengths = false;
};

}  // namespace ingot
