// Turns a float function of one int8 tensor, such as a quantised activation, into a table look-up.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

// Returns an int8 look-up that computes `real`, quantised to `output` with ties to even and clamped
// to `bounds`. Returns null unless `real` is built by elementwise operations from just one
// dequantised int8 tensor and scalar constants.
Value tabulate(Value real, Scale output, Activation bounds);

}  // namespace ingot
