// Makes the order of a graph's nodes independent of the compiler that built Ingot.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// C++ leaves open which argument of `add(mul(a, b), mul(c, d))` is evaluated first, so GCC and
// Clang add those two products in different orders. This sorts each run of `live` nodes that share
// a name, and so come from one operator of the model: each node follows its inputs, and results
// that leave the run come in the order of their first use. `ends` are used after all nodes.
Values in_settled_order(Values live, const Values& ends);

}  // namespace ingot
