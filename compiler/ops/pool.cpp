// The builder, lowering, int8 conversion and shader recipe of pooling.
#include "compiler/ops/pool.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/accumulate.h"
#include "compiler/ops/bounded.h"
#include "compiler/ops/functions.h"
#include "compiler/ops/int16_layers.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/window.h"
#include "compiler/ops/window_shader.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/requantization.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "kernels/layout/window.h"
#include "kernels/pool/pool_generated.h"
#include "kernels/reduce/accumulate_generated.h"

namespace ingot {
namespace {

// Returns whether the pooling is global: a single window that covers exactly the whole image.
bool is_global(const fb::Window& window) {
  const auto covers = [](const fb::Sweep& s) {
    return s.output() == 1 && s.before() == 0 && s.taps() == s.input() && s.dilation() == 1;
  };
  return covers(window.rows()) && covers(window.columns());
}

fb::AccumulateT as_accumulation(const fb::PoolT& pool, fb::Fold fold) {
  return {.fold = fold,
          .min = pool.min,
          .max = pool.max,
          .lowest = pool.lowest,
          .highest = pool.highest,
          .input_zero_point = pool.input_zero_point,
          .output_zero_point = pool.output_zero_point,
          .scale = pool.scale};
}

// Returns the kernel catalogue's function name for a kind of pooling.
std::string_view function_for(fb::Fold fold) {
  return fold == fb::Fold::Max ? "max" : fold == fb::Fold::Mean ? "mean" : "scaled_mean";
}

}  // namespace

Value pool(Value x, op::Pool pool, bool rounds_up) {
  check_image(x);
  require(!rounds_up || (extents_of(x)[1].is_constant() && extents_of(x)[2].is_constant()),
          "it rounds its size up along an axis whose length varies, which is not supported");
  check_window(pool.window);
  const bool is_quantized = x->element() == Type::kInt8 || x->element() == Type::kInt16;
  require(x->element() == Type::kFloat32 ||
              (is_quantized && (pool.function == fn::kMax || pool.integer)),
          "pooling is not supported on {}", to_string(x->element()));
  Shape shape = x->shape();
  shape[1] = count_outputs(pool.window[0], shape[1], rounds_up);
  shape[2] = count_outputs(pool.window[1], shape[2], rounds_up);
  return x->graph->add(std::move(pool), {x}, {x->element(), shape});
}

Attributes op::Pool::attributes() const {
  return {function, window, {"counts_padding", counts_padding}, activation, integer};
}

bool op::Pool::has_valid_type(const Node& node) const {
  const Value x = node.inputs[0];
  return x->rank() == 4 && node.rank() == 4 &&
         node.has_type(x->element(),
                       {x->shape()[0], node.shape()[1], node.shape()[2], x->shape()[3]});
}

void op::Pool::lower(Lowering& to, const Node& node) const {
  if (node.element() == Type::kInt16) return lower_int16(to, node, *this);
  fb::PoolT params{.window = window_of(node, window),
                   .channels = narrow(node.shape()[3]),
                   .counts_padding = counts_padding};
  if (counts_padding) {
    params.rows_after = narrow(window[0].after);
    params.columns_after = narrow(window[1].after);
  }
  if (node.element() == Type::kInt8) {
    params.lowest = int8_bound(activation.min);
    params.highest = int8_bound(activation.max);
  } else {
    params.min = activation.min;
    params.max = activation.max;
  }
  fb::Fold fold = function == fn::kMax ? fb::Fold::Max : fb::Fold::Mean;
  if (integer) {
    params.input_zero_point = static_cast<std::int8_t>(integer->input_zero_point);
    params.output_zero_point = static_cast<std::int8_t>(integer->output_zero_point);
    if (integer->rounding == IntegerArithmetic::Rounding::kHalfEven) {
      params.scale = static_cast<float>(integer->scales[0]);
      fold = fb::Fold::ScaledMean;
    }
  }
  Step& step =
      to.add_step(node, kernel_for<fb::Pool>(node, function_for(fold)), serialize_params(params),
                  {to.access(node.inputs[0])}, function.precision);
  if (function == fn::kMax) step.edges = edges_at();
  step.rows = is_global(params.window)
                  ? split_reduction(node, 1, 3, as_accumulation(params, fold))
                  : split_window(node, params.window, varying(params, &fb::PoolT::window));
}

std::size_t op::Pool::picked_inputs(const Node& /*node*/) const {
  return function == fn::kMax ? 1 : 0;
}

std::optional<InputAxes> op::Pool::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis == 0 || result.is_last() || has_one_tap(window, result));
}

Value op::Pool::to_integer(const Node& node, const IntegerResult& result) const {
  const Value x = result.behind(node.inputs[0]);
  if (x == nullptr) return nullptr;
  // The int16 kernel has one divisor for all its windows.
  for (const std::size_t axis : {1U, 2U}) {
    const Sweep& s = window.at(axis - 1);
    const std::int64_t past =
        (node.shape()[axis] - 1) * s.stride + s.span() - s.before - x->shape()[axis];
    const bool is_cut = counts_padding ? past > s.after : s.before != 0 || past > 0;
    if (result.type == Type::kInt16 && is_cut) return nullptr;
  }
  const Pool quantized{function, window, counts_padding, result.bounds,
                       result.arithmetic(x, {result.ratio(x)})};
  return node.graph->add(quantized, {x}, {result.type, node.shape()});
}

// The default would follow the input's values through a max pooling. A maximum is not a typical
// input value, however, so the way that it is used says little about the input.
bool op::Pool::note_use(const Node& /*node*/, std::size_t /*input*/, InputUse& /*use*/) const {
  return false;
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Pool& p) {
  constexpr std::array kFolds{fb::Fold::Max, fb::Fold::Mean, fb::Fold::ScaledMean};
  const fb::Fold fold = *std::ranges::find(kFolds, request.entry.function, function_for);
  return each_result(request, "pool",
                     pooling_constants(request, p) + window_constants(*p.window()) +
                         Constants{{"kFold", static_cast<int>(fold)},
                                   {"kChannels", p.channels()},
                                   {"kCountsPadding", p.counts_padding()},
                                   {"kRowsAfter", p.rows_after()},
                                   {"kColumnsAfter", p.columns_after()}},
                     loop_of(count_taps(*p.window()).value()));
}

}  // namespace ingot::spirv
