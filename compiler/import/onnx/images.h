// Shared code for ONNX's image operators. ONNX images are [batch, channels, rows, columns] or
// [batch, channels, columns], while the graph's images have their channels last.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// Converts an ONNX image to [batch, rows, columns, channels]. A 1-D image becomes a single row.
Value channels_last(Value x);
// Converts a channels-last image back to ONNX's channels-first layout with `rank` axes (3 or 4).
Value channels_first(Value x, std::size_t rank);

// The functions below read only the attributes of `call` and take their operands as arguments, so
// that the QLinear operators can use them too.
Window convolution_window(Call& call, Value x, Value weights);
Window pooling_window(Call& call, Value x);
Value convolution(Call& call, Value x, Value weights, Value bias);
// Pools `x` with `function`. If `counts_overhang` is set, a mean that counts padding in its divisor
// also counts the positions that `ceil_mode` adds beyond the padding.
Value pooling(Call& call, const Function& function, Value x, bool counts_overhang = false);
Value global_pooling(const Function& function, Value x);

}  // namespace ingot::onnx
