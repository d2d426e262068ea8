// The builders and lowering of convolution, which becomes a dense, a depthwise or a Winograd
// convolution.
#include "compiler/ops/conv.h"

#include <ingot/kernels.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/expect.h"
#include "compiler/ir/constants.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/matmul.h"
#include "compiler/ops/product.h"
#include "compiler/ops/window.h"
#include "compiler/ops/winograd.h"
#include "compiler/program/lowering.h"
#include "compiler/program/requantization.h"
#include "compiler/program/residual.h"
#include "compiler/program/split.h"
#include "compiler/program/weights.h"
#include "format/write.h"
#include "kernels/conv/conv_generated.h"
#include "kernels/conv/variants.h"
#include "kernels/depthwise/depthwise_generated.h"

namespace ingot {
namespace {

// Checks the operands against each other, sets the window's size from the weights, and returns the
// node's inputs.
Values operands_of(Value x, Value weights, Value bias, op::Conv& conv) {
  check_image(x);
  check_image(weights);
  require(can_multiply(x, weights, conv.integer), "a convolution of {} with {} is not supported",
          to_string(x->element()), to_string(weights->element()));
  const std::int64_t channels = x->shape()[3];
  const std::int64_t outputs = weights->shape()[0];
  require(conv.groups >= 1 && channels % conv.groups == 0 && outputs % conv.groups == 0 &&
              channels / conv.groups == weights->shape()[3],
          "{} filters of {} channels do not fit {} channels in {} groups", outputs,
          weights->shape()[3], channels, conv.groups);
  conv.window[0].taps = weights->shape()[1];
  conv.window[1].taps = weights->shape()[2];
  check_window(conv.window);

  // A non-finite weight makes the result at the padding ambiguous. Some kernels skip the padding,
  // while others multiply the weight by zero and get NaN. Other runtimes disagree in the same way.
  const auto pads = [](const Sweep& sweep) { return sweep.before != 0 || sweep.after != 0; };
  require(
      !(conv.is_transposed || std::ranges::any_of(conv.window, pads)) || !has_non_finite(weights),
      "one of its weights is infinite or NaN, so its result at the padding is undefined; check the "
      "training or the export");

  Values inputs{x, weights};
  bias = checked_bias(bias, x->element(), conv.integer, outputs);
  if (bias != nullptr) inputs.push_back(bias);
  if (conv.integer && weights->element() == Type::kInt8) {
    require(weights->is_constant() && (bias == nullptr || bias->is_constant()),
            "the weights and bias of a quantised convolution must be constants");
  }
  return inputs;
}

// Views the weights as matrices with `columns` columns, in which each column is one filter.
Matrices filters_of(Value weights, std::uint32_t columns) {
  return {weights->element(),
          weights->is_constant() ? *weights->data : std::span<const std::byte>(), columns,
          Layout{narrow(weights->count() / weights->shape()[0]), 1}};
}

std::optional<Access> bias_of(Lowering& to, const Node& node) {
  return node.inputs.size() > 2 ? to.access(node.inputs[2]) : std::optional<Access>();
}

// Returns the window of a convolution. For a microcontroller, an int8 image of a single column
// becomes a single row. No element moves, but the kernels then see one long stretch and not one for
// each pixel.
fb::Window window_for(const Lowering& to, const Node& node, const op::Conv& op) {
  const fb::Window window = window_of(node, op.window);
  const fb::Sweep& columns = window.columns();
  const bool is_upright =
      (columns.input() | columns.output() | columns.taps()) == 1 && columns.before() == 0;
  return op.integer && is_upright && to.target().is_bare_metal()
             ? fb::Window(window.batch(), columns, window.rows())
             : window;
}

void lower_depthwise(Lowering& to, const Node& node, const op::Conv& op) {
  const std::uint32_t outputs = narrow(node.shape()[3]);
  const Matrices filters = filters_of(node.inputs[1], outputs);
  Operands inputs{to.access(node.inputs[0]),
                  to.add_constant(filters.type, pack(filters, {filters.layout.rows, outputs})),
                  bias_of(to, node)};
  fb::DepthwiseT params{.window = window_for(to, node, op),
                        .channels = narrow(op.groups),
                        .multiplier = outputs / narrow(op.groups),
                        .has_bias = inputs[2].has_value()};
  if (op.integer) {
    params.input_zero_point = static_cast<std::int8_t>(op.integer->input_zero_point);
    params.weight_zero_point = static_cast<std::int8_t>(op.integer->weight_zero_point);
    params.requantization = lower_requantization(to, *op.integer, op.activation, inputs);
  } else {
    params.min = op.activation.min;
    params.max = op.activation.max;
  }
  to.add_step(node, op.integer ? kernels::depthwise_i8 : kernels::depthwise_f32,
              serialize_params(params), std::move(inputs), Precision::kRounds)
      .rows = split_window(node, params.window, varying(params, &fb::DepthwiseT::window));
}

// Some int8 kernel variants read each row of the window in whole groups of `group` weights. Pads
// every filter row with taps that equal `zero_point`, and so add nothing, until its length is a
// multiple of `group`. Widens `params.window` to match, and returns the padded filters.
Bytes widen_filters(const Matrices& filters, std::int32_t zero_point, std::uint32_t group,
                    fb::ConvT& params) {
  fb::Sweep sweep = params.window.columns();
  const std::uint32_t taps = narrow(padded_taps(sweep.taps(), params.inputs, group));
  const std::size_t old_bytes = std::size_t{sweep.taps()} * params.inputs;
  Bytes widened;
  for (std::size_t at = 0; at < filters.bytes.size(); at += old_bytes) {
    std::ranges::copy(filters.bytes.subspan(at, old_bytes), std::back_inserter(widened));
    widened.insert(widened.end(), std::size_t{taps - sweep.taps()} * params.inputs,
                   static_cast<std::byte>(zero_point));
  }
  sweep = {sweep.input(), sweep.output(), taps, sweep.stride(), sweep.dilation(), sweep.before()};
  params.window = {params.window.batch(), params.window.rows(), sweep};
  return widened;
}

void lower_dense(Lowering& to, const Node& node, const op::Conv& op) {
  const Value weights = node.inputs[1];
  fb::ConvT params{.window = window_for(to, node, op),
                   .groups = narrow(op.groups),
                   .inputs = narrow(weights->shape()[3]),
                   .outputs = narrow(node.shape()[3] / op.groups)};
  Matrices filters = filters_of(weights, params.outputs);
  const auto variant = op.integer ? to.variant_in(kernels::conv::kInt8Variants)
                                  : to.variant_in(kernels::conv::kFloatVariants);
  Bytes padded;
  const std::uint32_t group = 1U << variant.packing.depth_log2;
  // A microcontroller's variant can do without the padding, and only copies its patches slower. So
  // there the padding may add a third to the weights, or 512 bytes.
  const std::int64_t taps = params.window.columns().taps();
  const std::int64_t added =
      weights->count() / taps * (padded_taps(taps, params.inputs, group) - taps);
  const bool is_worth_it =
      !to.target().is_bare_metal() || added <= std::max<std::int64_t>(weights->count() / 3, 512);
  if (op.integer && variant.packing.pads_filter_rows && is_worth_it) {
    padded = widen_filters(filters, op.integer->weight_zero_point, group, params);
    filters.bytes = padded;
    filters.layout.rows = narrow(std::ssize(padded) / weights->shape()[0]);
    params.weights_are_symmetric = is_symmetric(filters);
  }
  const std::uint32_t depth = filters.layout.rows;
  // A panel for one or two filters would be mostly padding, for which a microcontroller has no
  // flash.
  const bool is_narrow = !op.integer && params.outputs <= 2 && to.target().is_bare_metal();
  const Layout layout = !weights->is_constant() || is_narrow ? filters.layout
                        : op.integer                         ? variant.packing.layout(depth)
                                                             : float_panels(to.target(), depth);
  params.packing = {layout.width, layout.depth_log2};
  Operands inputs{to.access(node.inputs[0]),
                  weights->is_constant() ? to.add_constant(filters.type, pack(filters, layout))
                                         : to.access(weights),
                  bias_of(to, node)};

  if (op.integer) {
    params.padding = static_cast<std::int8_t>(op.integer->input_zero_point);
    params.weight_zero_point = static_cast<std::int8_t>(op.integer->weight_zero_point);
    if (params.padding != 0)
      inputs[2] = to.add_constant(
          bias_less_zero_point(filters, inputs[2] ? node.inputs[2] : nullptr, *op.integer));
    params.requantization = lower_requantization(to, *op.integer, op.activation, inputs);
  } else {
    params.min = op.activation.min;
    params.max = op.activation.max;
    params.has_residual = lower_residual(to, node, inputs);
  }
  params.has_bias = inputs[2].has_value();
  Step& step = to.add_step(node, op.integer ? kernels::conv_i8 : kernels::conv_f32,
                           serialize_params(params), std::move(inputs), Precision::kRounds);
  const SharedRows rows = split_window(node, params.window, varying(params, &fb::ConvT::window));
  step.rows = with_residual(node, rows);
  const std::uint32_t pixels = narrow(node.count() / node.shape()[3]);
  to.add_scratch(step, rows.get(), pixels, [=](std::uint32_t count) {
    return variant.scratch_bytes({layout, params.window, params.inputs, params.groups}, count);
  });
}

}  // namespace

Value convolve(Value x, Value weights, Value bias, op::Conv conv) {
  Values inputs = operands_of(x, weights, bias, conv);
  const Shape shape{x->shape()[0], count_outputs(conv.window[0], x->shape()[1]),
                    count_outputs(conv.window[1], x->shape()[2]), weights->shape()[0]};
  return x->graph->add(std::move(conv), std::move(inputs), {x->element(), shape});
}

Value convolve_transposed(Value x, Value weights, Value bias, op::Conv conv, std::int64_t rows,
                          std::int64_t columns) {
  conv.is_transposed = true;
  Values inputs = operands_of(x, weights, bias, conv);
  require(rows >= 1 && columns >= 1, "its output would be {} x {}", rows, columns);
  return x->graph->add(std::move(conv), std::move(inputs),
                       {x->element(), {x->shape()[0], rows, columns, weights->shape()[0]}});
}

Attributes op::Conv::attributes() const {
  return {window, {"groups", groups}, {"transposed", is_transposed}, activation, integer};
}

bool op::Conv::has_valid_type(const Node& node) const {
  const Shape& image = node.inputs[0]->shape();
  const Shape& filters = node.inputs.at(1)->shape();
  if (image.size() != 4 || filters.size() != 4 || node.rank() != 4 ||
      filters[3] * groups != image[3])
    return false;
  Shape shape{image[0], node.shape()[1], node.shape()[2], filters[0]};
  for (const std::size_t axis : {1U, 2U}) {
    if (!is_transposed) shape[axis] = count_outputs(window.at(axis - 1), image[axis]);
  }
  return can_multiply(node.inputs[0], node.inputs[1], integer) &&
         node.has_type(node.inputs[0]->element(), shape);
}

void op::Conv::lower(Lowering& to, const Node& node) const {
  expect(!is_transposed);
  if (lower_narrow_product(to, Product::of_conv(node, window_for(to, node, *this), groups),
                           integer))
    return;
  if (suits_winograd(node, *this, to.options().winograd_tile))
    return lower_winograd(to, node, *this);
  const Value weights = node.inputs[1];
  // A convolution with many filters on one input channel could run as depthwise, but the dense
  // kernel is faster for it.
  const bool is_depthwise =
      weights->shape()[3] == 1 && weights->is_constant() && (groups > 1 || node.shape()[3] == 1);
  is_depthwise ? lower_depthwise(to, node, *this) : lower_dense(to, node, *this);
}

bool op::Conv::is_worth_folding(const Node& /*node*/) const { return !is_transposed; }

std::optional<std::size_t> op::Conv::weight_channel_axis() const { return 4; }

std::optional<InputAxes> op::Conv::parallel_axes(const ResultAxis& result) const {
  std::optional<InputAxes> axes =
      result.same_axis_if(result.axis == 0 || has_one_tap(window, result));
  if (axes && axes->size() > 3) (*axes)[3] = result.axis;  // The fourth input is the residual.
  return axes;
}

Value op::Conv::to_integer(const Node& node, const IntegerResult& result) const {
  const Value weights = result.weights_behind(node.inputs[1]);
  return weights != nullptr && weights->is_constant() ? result.product(node, *this) : nullptr;
}

}  // namespace ingot
