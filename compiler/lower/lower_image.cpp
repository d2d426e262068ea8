#include <ingot/kernels.h>

#include <algorithm>

#include "compiler/graph/functions.h"
#include "compiler/lower/requantization.h"
#include "compiler/lower/split.h"
#include "compiler/lower/weights.h"
#include "kernels/common/expect.h"
#include "kernels/conv/blocking.h"
#include "kernels/conv/conv_generated.h"
#include "kernels/depthwise/depthwise_generated.h"
#include "kernels/pool/pool_generated.h"
#include "kernels/resize/resize_generated.h"

namespace ingot {
namespace {

fb::Window window_of(const Node& node, const Window& window) {
  const auto sweep = [&](std::size_t axis) -> fb::Sweep {
    const Sweep& s = window.at(axis - 1);
    return {narrow(node.inputs[0]->shape()[axis]),
            narrow(node.shape()[axis]),
            narrow(s.taps),
            narrow(s.stride),
            narrow(s.dilation),
            narrow(s.before)};
  };
  return {narrow(node.shape()[0]), sweep(1), sweep(2)};
}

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

void lower_dense(Lowering& to, const Node& node, const op::Conv& op) {
  const Value weights = node.inputs[1];
  fb::ConvT params{.window = window_of(node, op.window),
                   .groups = narrow(op.groups),
                   .inputs = narrow(weights->shape()[3]),
                   .outputs = narrow(node.shape()[3] / op.groups)};
  const Matrices filters = filters_of(weights, params.outputs);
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
  }
  params.has_bias = inputs[2].has_value();
  Step& step = to.add_step(node, op.integer ? kernels::conv_i8 : kernels::conv_f32,
                           serialize_params(params), std::move(inputs), Precision::kRounds);
  const SharedRows rows = split_window(node, params.window, varying(params, &fb::ConvT::window));
  step.rows = rows;
  if (!op.integer && !weights->is_constant()) return;
  const auto patch_bytes =
      op.integer ? kernels::conv::int8_patch_bytes : kernels::conv::float_patch_bytes;
  to.add_scratch(step, rows.get(), narrow(node.count() / node.shape()[3]),
                 [=](std::uint32_t pixels) { return patch_bytes(pixels, depth); });
}

// Whether its one window holds the whole image, and nothing else.
bool is_global(const fb::Window& window) {
  const auto covers = [](const fb::Sweep& s) {
    return s.output() == 1 && s.before() == 0 && s.taps() == s.input() && s.dilation() == 1;
  };
  return covers(window.rows()) && covers(window.columns());
}

fb::AccumulateT as_accumulation(const fb::PoolT& pool, const Kernel& kernel, bool takes_maximum) {
  return {.fold = takes_maximum                              ? fb::Fold::Max
                  : &kernel == &kernels::pool_scaled_mean_i8 ? fb::Fold::ScaledMean
                                                             : fb::Fold::Mean,
          .min = pool.min,
          .max = pool.max,
          .lowest = pool.lowest,
          .highest = pool.highest,
          .input_zero_point = pool.input_zero_point,
          .output_zero_point = pool.output_zero_point,
          .scale = pool.scale};
}

std::vector<fb::Blend> table_of(const std::vector<Blend>& blends) {
  std::vector<fb::Blend> table;
  table.reserve(blends.size());
  for (const Blend& blend : blends)
    table.emplace_back(narrow(blend.low), narrow(blend.high), blend.weight);
  return table;
}

}  // namespace

void lower_op(Lowering& to, const Node& node, const op::Conv& op) {
  expect(!op.is_transposed);
  const Value weights = node.inputs[1];
  // With many filters on a single channel, the matrix micro-kernels are faster.
  const bool is_depthwise =
      weights->shape()[3] == 1 && weights->is_constant() && (op.groups > 1 || node.shape()[3] == 1);
  is_depthwise ? lower_depthwise(to, node, op) : lower_dense(to, node, op);
}

void lower_op(Lowering& to, const Node& node, const op::Pool& op) {
  fb::PoolT params{.window = window_of(node, op.window),
                   .channels = narrow(node.shape()[3]),
                   .counts_padding = op.counts_padding};
  if (op.counts_padding) {
    params.rows_after = narrow(op.window[0].after);
    params.columns_after = narrow(op.window[1].after);
  }
  if (node.element() == Type::kInt8) {
    params.lowest = int8_bound(op.activation.min);
    params.highest = int8_bound(op.activation.max);
  } else {
    params.min = op.activation.min;
    params.max = op.activation.max;
  }
  const Kernel* kernel = &kernel_for(fmt::format("pool_{}", op.function.name), {node.element()});
  if (op.integer) {
    params.input_zero_point = static_cast<std::int8_t>(op.integer->input_zero_point);
    params.output_zero_point = static_cast<std::int8_t>(op.integer->output_zero_point);
    if (op.integer->rounding == IntegerArithmetic::Rounding::kHalfEven) {
      params.scale = static_cast<float>(op.integer->scales[0]);
      kernel = &kernels::pool_scaled_mean_i8;
    }
  }
  to.add_step(node, *kernel, serialize_params(params), {to.access(node.inputs[0])},
              op.function.precision)
      .rows =
      is_global(params.window)
          ? split_reduction(node, 1, 3, as_accumulation(params, *kernel, op.function == fn::kMax))
          : split_window(node, params.window, varying(params, &fb::PoolT::window));
}

void lower_op(Lowering& to, const Node& node, const op::Resize& op) {
  const Shape& shape = node.inputs[0]->shape();
  fb::ResizeT params{.batch = narrow(shape[0]),
                     .height = narrow(shape[1]),
                     .width = narrow(shape[2]),
                     .channels = narrow(shape[3]),
                     .rows = table_of(op.rows),
                     .columns = table_of(op.columns)};
  const Kernel* kernel = &kernels::resize_f32;
  if (op.integer) {
    using enum op::Resize::Rounding;
    kernel = op.integer->rounding == kFixedPoint ? &kernels::resize_fixed_i8 : &kernels::resize_i8;
    params.input_zero_point = static_cast<std::int8_t>(op.integer->input_zero_point);
    params.output_zero_point = static_cast<std::int8_t>(op.integer->output_zero_point);
    params.scale = op.integer->scale;
    params.rounds_half_up = op.integer->rounding == kHalfUp;
  }
  to.add_step(node, *kernel, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kExact);
}

}  // namespace ingot
