#pragma once

#include "compiler/graph/graph.h"

namespace ingot {

// The result of a node whose inputs are constants, by the portable kernels. Its graph pays.
Bytes evaluate(const Node& node);

}  // namespace ingot
