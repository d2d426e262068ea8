#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Lowers `node`, whose inputs must all be constants, and runs it on the portable kernels. The bytes
// and operations are charged to the graph's allowance. Throws when that runs out.
std::shared_ptr<const Bytes> evaluate(const Node& node);

}  // namespace ingot
