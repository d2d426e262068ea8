// With stride s, position q s + p of the result is the sum over j of input[q - j] weights[j s + p].
// So each phase p is an ordinary convolution with every s-th tap, and none multiplies inserted
// zeros. One convolution computes all the phases as channels, and a copy interleaves them.
#include <algorithm>

#include "compiler/graph/build_image.h"
#include "compiler/passes/passes.h"
#include "kernels/common/tiling.h"

namespace ingot {
namespace {

// Splits the taps on `axis` into two axes: a phase's taps, last first, and the phases. Changes
// `sweep` to match.
Value split_phases(Value weights, std::size_t axis, Sweep& sweep, Value zero) {
  const auto extend = [&](Value x, std::size_t at, std::int64_t extent) {
    Shape after(x->rank());
    after[at] = extent - x->shape()[at];
    return pad(x, Shape(x->rank()), after, zero);
  };
  Shape shape = weights->shape();
  if (sweep.stride > 1 && sweep.dilation > 1) {
    const Value spread =
        extend(unsqueeze(weights, {static_cast<std::int64_t>(axis) + 1}), axis + 1, sweep.dilation);
    shape[axis] = -1;
    weights = slice(reshape(spread, shape), axis, 0, sweep.span());
    sweep.taps = sweep.span();
    sweep.dilation = 1;
  }
  sweep.taps = divide_up(sweep.taps, sweep.stride);
  shape[axis] = sweep.stride;
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), sweep.taps);
  return slice(reshape(extend(weights, axis, sweep.taps * sweep.stride), shape), axis,
               sweep.taps - 1, sweep.taps, -1);
}

// From one number for each channel to one for each group, phase and channel of the group.
std::vector<double> for_each_phase(const std::vector<double>& numbers, std::int64_t groups,
                                   std::int64_t phases) {
  std::vector<double> repeated;
  const std::int64_t size = std::ssize(numbers) / groups;
  for (std::int64_t i = 0; i < groups * phases; ++i) {
    const auto first = numbers.begin() + i / phases * size;
    repeated.insert(repeated.end(), first, first + size);
  }
  return repeated;
}

Value expand(Value node, op::Conv conv) {
  const std::int64_t groups = conv.groups;
  const std::int64_t down = conv.window[0].stride;
  const std::int64_t across = conv.window[1].stride;
  const std::int64_t outputs = node->shape()[3] / groups;
  Values inputs = node->inputs;

  const Value zero = scalar(inputs[1], conv.integer ? conv.integer->weight_zero_point : 0);
  Value weights = split_phases(inputs[1], 2, conv.window[1], zero);
  weights = split_phases(weights, 1, conv.window[0], zero);
  const std::int64_t tap_rows = conv.window[0].taps;
  const std::int64_t tap_columns = conv.window[1].taps;
  weights = reshape(weights, {groups, outputs, tap_rows, down, tap_columns, across, -1});
  Shape shape{node->shape()[0], 0, 0, node->shape()[3] * down * across};
  inputs[1] = reshape(transpose(weights, AxisOrder{0, 3, 5, 1, 2, 4, 6}),
                      {shape[3], tap_rows, tap_columns, -1});
  if (inputs.size() > 2) {
    const Values copies(static_cast<std::size_t>(down * across),
                        reshape(inputs[2], {groups, outputs}));
    inputs[2] = reshape(concat(copies, 1), {-1});
  }
  if (conv.integer && conv.integer->scales.size() > 1)
    conv.integer->scales = for_each_phase(conv.integer->scales, groups, down * across);

  Shape skipped{0, 0, 0};
  for (const std::size_t axis : {1U, 2U}) {
    Sweep& sweep = conv.window.at(axis - 1);
    const std::int64_t first = std::min(sweep.before / sweep.stride, sweep.span() - 1);
    skipped[axis] = sweep.before - first * sweep.stride;
    shape[axis] = divide_up(skipped[axis] + node->shape()[axis], sweep.stride);
    sweep = {.taps = sweep.taps, .dilation = sweep.dilation, .before = sweep.span() - 1 - first};
    sweep.after = shape[axis] - 1 + sweep.span() - sweep.before - inputs[0]->shape()[axis];
  }
  conv.is_transposed = false;
  const Value phases = reshape(node->graph->add(conv, inputs, {node->element(), shape}),
                               {shape[0], shape[1], shape[2], groups, down, across, outputs});
  Value result = reshape(transpose(phases, AxisOrder{0, 1, 4, 2, 5, 3, 6}),
                         {shape[0], shape[1] * down, shape[2] * across, -1});
  for (const std::size_t axis : {1U, 2U})
    result = slice(result, axis, skipped[axis], node->shape()[axis]);
  return with_quantization(result, node->type.quantization);
}

}  // namespace

void expand_transposed_convolutions(Graph& graph) {
  graph.rewrite([](Value node) -> Value {
    const auto* conv = node->as<op::Conv>();
    return conv != nullptr && conv->is_transposed ? expand(node, *conv) : nullptr;
  });
}

}  // namespace ingot
