// A plan has no control flow, so importers unroll loops.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Throws if a loop that has come this far must be endless, or would make a plan too large to use.
inline void check_unrolling(std::int64_t turns) {
  require(turns <= limits::kLoopTurns, "it cannot be unrolled: it runs more than {} times",
          limits::kLoopTurns);
}

}  // namespace ingot
