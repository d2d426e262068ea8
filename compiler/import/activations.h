// Activation functions that are built from several elementwise nodes. Both importers use them.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot {

Value relu(Value x);
// Returns x where x is positive, and alpha * (exp(x) - 1) elsewhere.
Value elu(Value x, double alpha);
Value gelu(Value x, bool uses_tanh);
// These compute log(1 + x) and exp(x) - 1, and keep their precision for x near zero.
Value log_one_plus(Value x);
Value exp_minus_one(Value x);
Value softplus(Value x);
Value softsign(Value x);
// Returns alpha * x + beta, clamped to [0, 1].
Value hard_sigmoid(Value x, double alpha, double beta);
// Returns x where x is above `threshold`, and 0 elsewhere.
Value thresholded_relu(Value x, double threshold);

}  // namespace ingot
