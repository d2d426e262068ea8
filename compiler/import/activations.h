// Activations that are a few elementwise nodes, for both importers.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

Value relu(Value x);
// x if positive, else alpha (exp(x) - 1).
Value elu(Value x, double alpha);
Value gelu(Value x, bool uses_tanh);
Value softplus(Value x);
Value softsign(Value x);
// alpha x + beta, held between 0 and 1.
Value hard_sigmoid(Value x, double alpha, double beta);
// x if above the threshold, else 0.
Value thresholded_relu(Value x, double threshold);

}  // namespace ingot
