// Helpers for passes that fuse an elementwise node into the operation that produces its input.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Returns the node that computes `x`, looking through views. Returns null if that node or any of
// the views has more than one use.
Value sole_producer(Value x);

// If `node` is a float32 clamp, minimum or maximum of its first input against uniform constants,
// returns the bounds that it applies.
std::optional<Activation> bounds_of(Value node);

}  // namespace ingot
