// Chooses the ranges of the self-test's random inputs.
#pragma once

#include <vector>

#include "compiler/ir/graph.h"
#include "runtime/test_input.h"

namespace ingot {

// Requires bounds that the type holds, and for an integer type that an int32 holds too.
ValueRange between(double low, double high, Type type);

struct Suggestion {
  ValueRange range;
  Bytes data;  // The input itself, where random values would not be valid. Otherwise empty.
};

// For each input, values that should be valid and exercise the model: indices within their tables,
// features across their buckets, and otherwise the type's usual range.
std::vector<Suggestion> suggest_inputs(const Graph& graph);

// A narrower range, for a model that fails or gives NaN on the suggested one. Each level from 1 to
// kNarrowings is another guess.
inline constexpr int kNarrowings = 3;
ValueRange narrowed(const ValueRange& range, Type type, int level);

}  // namespace ingot
