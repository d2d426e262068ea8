// Shared code for ONNX's image operators. ONNX images have one to three spatial axes after their
// batch and channels, while the graph's images have their channels last.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// A window's movement along each of an ONNX image's spatial axes.
using Sweeps = std::vector<Sweep>;

// These move the channels of `x` from its second axis to its last, and back.
Value move_channels_last(Value x);
Value move_channels_first(Value x);

// Converts an ONNX image to [batch, rows, columns, channels], or a volume to
// [batch, depth, rows, columns, channels]. A 1-D image becomes a single row.
Value channels_last(Value x);
// Converts the result of `channels_last` back to ONNX's layout with `rank` axes.
Value channels_first(Value x, std::size_t rank);

// Returns the part of `sweeps` that moves over the rows and columns.
Window plane_of(const Sweeps& sweeps);

// The functions below read only the attributes of `call` and take their operands as arguments, so
// that the QLinear operators can use them too.
Sweeps convolution_window(Call& call, Value x, Value weights);
Sweeps pooling_window(Call& call, Value x);
Value convolution(Call& call, Value x, Value weights, Value bias);
// Pools `x` with `function`. If `counts_overhang` is set, a mean that counts padding in its divisor
// also counts the positions that `ceil_mode` adds beyond the padding.
Value pooling(Call& call, const Function& function, Value x, bool counts_overhang = false);
Value global_pooling(const Function& function, Value x);

}  // namespace ingot::onnx
