// The limit on loop unrolling. A plan has no control flow, so the importers unroll every loop.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Throws if `turns`, the number of iterations, exceeds the limit. Such a loop is either endless or
// would make the plan too large to use.
inline void check_unrolling(std::int64_t turns) {
  require(turns <= limits::kLoopTurns, "it cannot be unrolled: it runs more than {} times",
          limits::kLoopTurns);
}

}  // namespace ingot
