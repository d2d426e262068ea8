#include <ingot/kernels.h>

#include "compiler/graph/build_image.h"
#include "compiler/lower/requantization.h"
#include "compiler/lower/residual.h"
#include "compiler/lower/weights.h"
#include "compiler/lower/winograd.h"
#include "kernels/common/expect.h"
#include "kernels/conv/blocking.h"
#include "kernels/conv/conv_generated.h"
#include "kernels/depthwise/depthwise_generated.h"
#include "kernels/matmul/cortex_m.h"

namespace ingot {
namespace {

// Each filter is a column.
Matrices filters_of(Value weights, std::uint32_t columns) {
  return {weights->element(),
          weights->is_constant() ? *weights->data : std::span<const std::byte>(), columns,
          Layout{narrow(weights->count() / weights->shape()[0]), 1}};
}

std::optional<Access> bias_of(Lowering& to, const Node& node) {
  return node.inputs.size() > 2 ? to.access(node.inputs[2]) : std::optional<Access>();
}

void lower_depthwise(Lowering& to, const Node& node, const op::Conv& op) {
  const std::uint32_t outputs = narrow(node.shape()[3]);
  const Matrices filters = filters_of(node.inputs[1], outputs);
  Operands inputs{to.access(node.inputs[0]),
                  to.add_constant(filters.type, pack(filters, {filters.layout.rows, outputs})),
                  bias_of(to, node)};
  fb::DepthwiseT params{.window = window_of(node, op.window),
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

// The int8 variants take a row of the window in whole groups of the weights' rows. So this appends
// taps that add nothing, until it is. It returns the filters.
Bytes widen_filters(const Matrices& filters, std::int32_t zero_point, std::uint32_t group,
                    fb::ConvT& params) {
  fb::Sweep sweep = params.window.columns();
  std::uint32_t taps = sweep.taps();
  while (taps * params.inputs % group != 0) ++taps;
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
  fb::ConvT params{.window = window_of(node, op.window),
                   .groups = narrow(op.groups),
                   .inputs = narrow(weights->shape()[3]),
                   .outputs = narrow(node.shape()[3] / op.groups)};
  Matrices filters = filters_of(weights, params.outputs);
  Bytes widened;
  if (op.integer && weights->is_constant() &&
      (to.target().has_simd || to.target().core_isa == Isa::kDsp)) {
    widened = widen_filters(filters, op.integer->weight_zero_point,
                            1U << to.target().int8_depth_log2, params);
    filters.bytes = widened;
    filters.layout.rows = narrow(std::ssize(widened) / weights->shape()[0]);
    params.weights_are_symmetric = is_symmetric(filters);
  }
  const std::uint32_t depth = filters.layout.rows;
  const Layout layout =
      weights->is_constant() ? panel_layout(to.target(), filters.type, depth) : filters.layout;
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
  if (const Isa isa = to.target().core_isa;
      isa != Isa::kPortable && op.integer && weights->is_constant())
    to.add_scratch(step, rows.get(), pixels, [=](std::uint32_t /*pixels*/) {
      return kernels::matmul::core_strip_bytes(isa, depth);
    });
  if (!to.target().has_simd || (!op.integer && !weights->is_constant())) return;
  const std::uint64_t pixel_bytes = std::uint64_t{params.inputs} * (op.integer ? 2 : sizeof(float));
  to.add_scratch(step, rows.get(), pixels, [=, window = params.window](std::uint32_t count) {
    return kernels::conv::copy_bytes(window, count, pixel_bytes);
  });
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Conv& op) {
  expect(!op.is_transposed);
  if (suits_winograd(node, op, to.options().winograd_tile)) return lower_winograd(to, node, op);
  const Value weights = node.inputs[1];
  // With many filters on a single channel, the matrix micro-kernels are faster.
  const bool is_depthwise =
      weights->shape()[3] == 1 && weights->is_constant() && (op.groups > 1 || node.shape()[3] == 1);
  is_depthwise ? lower_depthwise(to, node, op) : lower_dense(to, node, op);
}

}  // namespace ingot
