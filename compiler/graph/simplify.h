#pragma once

#include "compiler/graph/graph.h"

namespace ingot {

// A cheaper value equal to a node that is about to be added, or null. These rules only merge and
// drop movements of data and look-ups, so they always pay.
Value simplify(const Node& node);

}  // namespace ingot
