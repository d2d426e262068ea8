// A plan has no control flow, so importers unroll loops.
#pragma once

#include <cstdint>

#include "compiler/error.h"
#include "compiler/graph/graph.h"

namespace ingot {

// Throws if a loop that has come this far must be endless, or would make a plan too large to use.
inline void check_unrolling(const Graph& graph, std::int64_t iterations) {
  constexpr std::int64_t kMostIterations = 10'000;
  constexpr std::size_t kMostNodes = 500'000;
  require(iterations <= kMostIterations, "it cannot be unrolled: it runs more than {} times",
          kMostIterations);
  require(graph.size() <= kMostNodes, "it cannot be unrolled: that makes more than {} nodes",
          kMostNodes);
}

}  // namespace ingot
