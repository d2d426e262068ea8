// The builder, lowering and shader recipe of top-k. The builder transposes the chosen axis to the
// end, and back again.
#include "compiler/ops/top_k.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/topk/topk_generated.h"

namespace ingot {

Value top_k_positions(Value x, std::int64_t axis, std::int64_t k, bool takes_largest) {
  const std::size_t at = resolve_axis(axis, x->rank());
  require(k >= 0 && k <= x->shape()[at], "it takes {} of {} elements", k, x->shape()[at]);
  AxisOrder order(x->rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[at], order.back());
  const Value lines = widened(transpose(x, order));
  require_kernel_for<fb::TopK>({{lines->element()}, Type::kInt64});
  Shape shape = lines->shape();
  shape.back() = k;
  return transpose(x->graph->add(op::TopK{takes_largest}, {lines}, {Type::kInt64, shape}), order);
}

Attributes op::TopK::attributes() const { return {{"largest", takes_largest}}; }

bool op::TopK::has_valid_type(const Node& node) const {
  Shape shape = node.inputs[0]->shape();
  shape.back() = std::min(shape.back(), node.shape().back());
  return node.has_type(Type::kInt64, shape);
}

void op::TopK::lower(Lowering& to, const Node& node) const {
  const Value x = node.inputs[0];
  const fb::TopKT params{.lines = narrow(x->count() / x->shape().back()),
                         .count = narrow(x->shape().back()),
                         .k = narrow(node.shape().back()),
                         .takes_largest = takes_largest};
  to.add_step(node, kernel_for<fb::TopK>(node), serialize_params(params), {to.access(x)},
              Precision::kMoves)
      .edges = edges_at();
}

std::optional<InputAxes> op::TopK::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(!result.is_last());
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::TopK& p) {
  return Recipe{
      "topk",
      line_constants(p.lines(), p.count()) + Constants{{"kType", request.type_of_input()},
                                                       {"kK", p.k()},
                                                       {"kTakesLargest", p.takes_largest()}},
      scattered(p.lines() * p.count()), loop_of(p.count())};
}

}  // namespace ingot::spirv
