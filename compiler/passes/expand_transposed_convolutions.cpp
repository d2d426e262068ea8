// Replaces a transposed convolution with ordinary convolutions and an interleaving copy.
//
// With stride s, output position q * s + p is the sum over j of input[q - j] * weights[j * s + p].
// The outputs with the same p are called a phase. Each phase is an ordinary convolution with every
// s-th tap, so no kernel multiplies inserted zeros. One convolution computes all the phases as
// extra channels, and a copy interleaves them.
//
// Phases may have different numbers of taps: with 3 taps and stride 2, one phase has two and the
// other has one. Integer weights are padded with zeros to make the phases equal. Float weights are
// not, because zero times an infinite input would put NaN outside that input's window. Instead,
// each group of phases with the same taps gets its own convolution.
#include <algorithm>
#include <numeric>

#include "base/rounding.h"
#include "compiler/ops/ops.h"
#include "compiler/passes/passes.h"

namespace ingot {
namespace {

// Splits the tap axis `axis` of `weights` into two axes: the taps of one phase in reverse order,
// and then the phases. Missing taps are filled with `zero`. Updates `sweep` to describe one phase.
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

// Repeats per-channel `numbers`, such as scales, for every phase. The input is ordered as
// [groups, channels] and the result as [groups, phases, channels].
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

// A run of consecutive phases that use the same subset of the taps that `split_phases` gives them.
// Their other taps are zero padding.
struct PhaseGroup {
  std::int64_t first_phase = 0;
  std::int64_t phases = 1;
  std::int64_t first_tap = 0;
  std::int64_t taps = 0;
  std::int64_t tap_step = 1;
};

// Groups the phases of one axis by the taps that they use. `split` is the sweep that `split_phases`
// made from `original`. With `fills_up`, zero padding counts as taps, so there is only one group.
std::vector<PhaseGroup> group_phases(const Sweep& original, const Sweep& split, bool fills_up) {
  const std::int64_t stride = original.stride;
  if (fills_up || stride == 1) return {{.phases = stride, .taps = split.taps}};
  std::vector<PhaseGroup> each(static_cast<std::size_t>(stride));
  for (std::int64_t position = 0; position < original.span(); position += original.dilation) {
    PhaseGroup& phase = each[static_cast<std::size_t>(position % stride)];
    phase.first_tap = split.taps - 1 - position / stride;
    ++phase.taps;
  }
  const std::int64_t step = original.dilation / std::gcd(stride, original.dilation);
  std::vector<PhaseGroup> groups;
  for (std::int64_t index = 0; const PhaseGroup& phase : each) {
    if (groups.empty() || groups.back().first_tap != phase.first_tap ||
        groups.back().taps != phase.taps)
      groups.push_back({index, 0, phase.first_tap, phase.taps, step});
    ++groups.back().phases;
    ++index;
  }
  return groups;
}

// Builds the convolution for one vertical and one horizontal group of phases. The result is
// [batch, rows, columns, groups, phases down, phases across, outputs]. `all` is the convolution for
// all phases, and `weights` is its
// [groups, outputs, tap rows, phases down, tap columns, phases across, inputs]. `image` holds the
// result's batch, rows and columns.
Value convolve_phases(Value node, const op::Conv& all, Value weights, const Shape& image,
                      const std::array<PhaseGroup, 2>& group) {
  const std::int64_t outputs = weights->shape()[1];
  const std::int64_t phases = group[0].phases * group[1].phases;
  Shape result = image;
  result.insert(result.end(), {all.groups, group[0].phases, group[1].phases, outputs});
  Values inputs = node->inputs;
  const Value bias = inputs.size() > 2 ? reshape(inputs[2], {all.groups, outputs}) : nullptr;
  if (group[0].taps == 0 || group[1].taps == 0) {
    const Value idle = bias != nullptr ? unsqueeze(bias, {1, 2}) : scalar(node, 0);
    return broadcast_to(clamp(idle, all.activation), result);
  }

  op::Conv conv = all;
  for (const std::size_t axis : {0U, 1U}) {
    const PhaseGroup& own = group.at(axis);
    weights = slice(weights, 2 + 2 * axis, own.first_tap, own.taps, own.tap_step);
    weights = slice(weights, 3 + 2 * axis, own.first_phase, own.phases);
    Sweep& sweep = conv.window.at(axis);
    sweep = {.taps = own.taps,
             .dilation = sweep.dilation * own.tap_step,
             .before = sweep.before - own.first_tap};
    sweep.after = image[axis + 1] - 1 + sweep.span() - sweep.before - inputs[0]->shape()[axis + 1];
  }
  Shape shape = image;
  shape.push_back(node->shape()[3] * phases);
  inputs[1] = reshape(transpose(weights, AxisOrder{0, 3, 5, 1, 2, 4, 6}),
                      {shape[3], group[0].taps, group[1].taps, -1});
  if (bias != nullptr)
    inputs[2] = reshape(concat(Values(static_cast<std::size_t>(phases), bias), 1), {-1});
  if (conv.integer && conv.integer->scales.size() > 1)
    conv.integer->scales = for_each_phase(conv.integer->scales, conv.groups, phases);
  return reshape(node->graph->add(conv, inputs, {node->element(), shape}), result);
}

Value expand(Value node, const op::Conv& original) {
  op::Conv conv = original;
  conv.is_transposed = false;
  const std::int64_t down = conv.window[0].stride;
  const std::int64_t across = conv.window[1].stride;
  const Value zero = scalar(node->inputs[1], conv.integer ? conv.integer->weight_zero_point : 0);
  Value weights = split_phases(node->inputs[1], 2, conv.window[1], zero);
  weights = split_phases(weights, 1, conv.window[0], zero);
  weights = reshape(weights, {conv.groups, node->shape()[3] / conv.groups, conv.window[0].taps,
                              down, conv.window[1].taps, across, -1});

  std::array<std::vector<PhaseGroup>, 2> groups;
  Shape image{node->shape()[0], 0, 0};
  Shape skipped{0, 0, 0};
  for (const std::size_t axis : {1U, 2U}) {
    Sweep& sweep = conv.window.at(axis - 1);
    groups.at(axis - 1) =
        group_phases(original.window.at(axis - 1), sweep, conv.integer.has_value());
    // The first `sweep.before` outputs are cropped away. Skip computing as many of them as possible
    // without making any group's padding negative.
    const std::int64_t latest =
        std::ranges::max(groups.at(axis - 1), {}, &PhaseGroup::first_tap).first_tap;
    const std::int64_t first = std::min(sweep.before / sweep.stride, sweep.span() - 1 - latest);
    skipped[axis] = sweep.before - first * sweep.stride;
    image[axis] = divide_up(skipped[axis] + node->shape()[axis], sweep.stride);
    sweep.before = sweep.span() - 1 - first;
  }
  Values rows;
  for (const PhaseGroup& row : groups[0]) {
    Values columns;
    for (const PhaseGroup& column : groups[1])
      columns.push_back(convolve_phases(node, conv, weights, image, {row, column}));
    rows.push_back(concat(columns, 5));
  }
  Value result = reshape(transpose(concat(rows, 4), AxisOrder{0, 1, 4, 2, 5, 3, 6}),
                         {image[0], image[1] * down, image[2] * across, -1});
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
