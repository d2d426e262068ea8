// Constant folding, which computes a node at compile time with the same kernels as the runtime.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Lowers `node`, whose inputs must all be constants, runs it on the portable kernels and returns
// the result's bytes. The memory and the operations are charged to the graph's allowance. Throws if
// the allowance runs out.
std::shared_ptr<const Bytes> evaluate(const Node& node);

}  // namespace ingot
