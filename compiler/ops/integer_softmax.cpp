// The builder, lowering and shader recipe of the int8 softmax. The builder transposes the softmax
// axis to the end, and back again.
#include "compiler/ops/integer_softmax.h"

#include <ingot/kernels.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/lookup.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/requantization.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot {

Value integer_softmax(Value x, std::int64_t axis, const std::vector<std::int32_t>& powers,
                      IntegerArithmetic integer) {
  require_int8(x);
  const std::size_t at = resolve_axis(axis, x->rank());
  AxisOrder order;
  for (std::size_t other = 0; other < x->rank(); ++other) {
    if (other != at) order.push_back(other);
  }
  order.push_back(at);
  const Value lines = transpose(x, order);
  const Value table = x->graph->add_constant(Tensor::of({std::ssize(powers)}, powers));
  return transpose(x->graph->add(op::IntegerSoftmax{std::move(integer)}, {lines, table},
                                 {Type::kInt8, lines->shape()}),
                   inverse(order));
}

Attributes op::IntegerSoftmax::attributes() const { return {integer}; }

bool op::IntegerSoftmax::has_valid_type(const Node& node) const {
  return node.has_type(Type::kInt8, node.inputs[0]->shape());
}

void op::IntegerSoftmax::lower(Lowering& to, const Node& node) const {
  const fb::QuantizedSoftmaxT params{.lines = narrow(node.count() / node.shape().back()),
                                     .count = narrow(node.shape().back()),
                                     .scale = static_cast<float>(integer.scales[0]),
                                     .requantization = requantization_of(integer, {})};
  to.add_step(node, kernels::softmax_i8, serialize_params(params),
              {to.access(node.inputs[0]), to.access(node.inputs[1])}, Precision::kMoves)
      .rows = split_items(node.inputs[0], node, params.lines,
                          varying(params, &fb::QuantizedSoftmaxT::lines));
}

std::optional<InputAxes> op::IntegerSoftmax::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(!result.is_last());
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::QuantizedSoftmax& p) {
  const std::uint64_t lines_in_a_word = std::min(p.lines(), p.count() % 4 == 0 ? 1U
                                                            : p.count() >= 2   ? 2U
                                                                               : 4U);
  return Recipe{"softmax_i8",
                line_constants(p.lines(), p.count()) + scaling_of(p.requantization()) +
                    Constants{{"kScale", p.scale()}},
                words(request), 32 + lines_in_a_word * 2 * loop_of(p.count())};
}

}  // namespace ingot::spirv
