// Builds 3-D convolutions from 2-D ones. A batch of volumes is [batch, depth, rows, columns,
// channels], and weights are [outputs, depth taps, row taps, column taps, inputs in a group].
#pragma once

#include "compiler/ops/conv.h"

namespace ingot {

// Convolves the volumes `x`. The window moves along their depth as `depth` says, and over each
// plane as `plane` says. Each depth tap is one convolution and they are summed, which needs the
// least RAM. With `is_one_product` the taps become more channels of one convolution, as quantised
// layers need.
Value convolve_volumes(Value x, Value weights, Value bias, Sweep depth, const op::Conv& plane,
                       bool is_one_product = false);

// Builds the transposed convolution, whose result has the depth, rows and columns `sizes`.
Value convolve_volumes_transposed(Value x, Value weights, Value bias, const Sweep& depth,
                                  const op::Conv& plane, const Shape& sizes);

// Views volumes as images [batch * depth, rows, columns, channels]. `as_volumes` is the inverse.
Value as_planes(Value volumes);
Value as_volumes(Value planes, std::int64_t batch);

}  // namespace ingot
