// Activations that are a few elementwise nodes, for both importers.
#pragma once

#include "compiler/graph/graph.h"

namespace ingot {

Value relu(Value x);
// x if positive, else alpha (exp(x) - 1).
Value elu(Value x, double alpha);
Value gelu(Value x, bool uses_tanh);
Value softplus(Value x);

}  // namespace ingot
