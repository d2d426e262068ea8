// Between ONNX's images, [batch, channels, (rows,) columns], and the graph's.
#pragma once

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

// To [batch, rows, columns, channels]. An image of one axis becomes one row.
Value channels_last(Value x);
// And back, to `rank` axes.
Value channels_first(Value x, std::size_t rank);

// These take the call's attributes, but not its inputs, so the QLinear operators can use them too.
Window convolution_window(Call& call, Value x, Value weights);
Window pooling_window(Call& call, Value x);
Value convolution(Call& call, Value x, Value weights, Value bias);
// With `counts_overhang`, a mean that counts padding also counts what ceil_mode adds beyond that.
Value pooling(Call& call, const Function& function, Value x, bool counts_overhang = false);
Value global_pooling(const Function& function, Value x);

}  // namespace ingot::onnx
