// Chooses the ranges of the self-test's random inputs.
#pragma once

#include <vector>

#include "compiler/ir/graph.h"
#include "runtime/test_input.h"

namespace ingot {

// Returns the range of values of `type` from `low` to `high`. Both bounds must be representable in
// `type`, and for an integer type also in an int32.
ValueRange between(double low, double high, Type type);

struct Suggestion {
  ValueRange range;
  // The exact bytes of the input, if random values would not be valid for it. Otherwise empty.
  Bytes data;
};

// Suggests values for each of the graph's inputs that should be valid and exercise the model.
// Indices stay within their tables, and features spread across their buckets. Any other input gets
// the usual range of its type.
std::vector<Suggestion> suggest_inputs(const Graph& graph);

// The number of narrower ranges that `narrowed` can offer.
inline constexpr int kNarrowings = 3;
// Returns a safer range than `range`, for a model that fails or gives NaN on the suggested one.
// Each `level` from 1 to kNarrowings is another guess, and level 0 returns `range` itself.
ValueRange narrowed(const ValueRange& range, Type type, int level);

}  // namespace ingot
