// Finding the operation that an elementwise node could be fused into.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// The node whose result `x` is, through any view, if nothing else reads either. Otherwise null.
Value sole_producer(Value x);

// The bounds of a float32 node that clamps its first input between constants.
std::optional<Activation> bounds_of(Value node);

}  // namespace ingot
