#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// If `real` is an elementwise function of one dequantised int8 tensor and of single numbers: a
// table look-up that gives it quantised to `output`, half to even, and held within `bounds`.
// Otherwise null.
Value tabulate(Value real, Scale output, Activation bounds);

}  // namespace ingot
