// Pads the input channels of an int8 convolution to a multiple of four:
//
//   conv(x [.., 75], w [.., 75])  ->  conv(pad(x) [.., 76], pad(w) [.., 76])
//
// The SIMD variants read each row of a filter in groups of up to four weights. Lowering makes a row
// fit by adding taps, which for one tap of 75 channels means four times the weights and the work.
#include "base/rounding.h"
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {

void pad_channels(Graph& graph) {
  constexpr std::int64_t kGroup = 4;
  graph.rewrite([&](Value node) -> Value {
    const auto* conv = node->as<op::Conv>();
    if (conv == nullptr || !conv->integer || node->element() != Type::kInt8) return nullptr;
    const std::int64_t channels = node->inputs[1]->shape()[3];
    const std::int64_t padded = round_up(channels, kGroup);
    const std::int64_t taps = conv->window[1].taps;
    // The saving must be a fifth or more, to pay for the copy of the input.
    if (channels == 1 || 5 * padded * taps > 4 * channels * padded_taps(taps, channels, kGroup))
      return nullptr;
    const auto widen = [&](Value x, std::int32_t zero_point) {
      Shape shape = x->shape();
      const Value groups = reshape(x, {shape[0], shape[1], -1, channels});
      shape[3] = -1;
      return reshape(pad(groups, Shape(4), {0, 0, 0, padded - channels}, scalar(x, zero_point)),
                     shape);
    };
    Values inputs = node->inputs;
    inputs[0] = widen(inputs[0], conv->integer->input_zero_point);
    inputs[1] = widen(inputs[1], conv->integer->weight_zero_point);
    return graph.add(node->op, inputs, node->type);
  });
}

}  // namespace ingot
