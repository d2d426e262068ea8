#include <ingot/kernels.h>

#include <algorithm>

#include "compiler/graph/functions.h"
#include "compiler/lower/requantization.h"
#include "compiler/lower/split.h"
#include "kernels/pool/pool_generated.h"
#include "kernels/resize/resize_generated.h"

namespace ingot {
namespace {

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
  Step& step = to.add_step(node, *kernel, serialize_params(params), {to.access(node.inputs[0])},
                           op.function.precision);
  if (op.function == fn::kMax) step.edges = edges_at();
  step.rows =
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
