// The builder, lowering, int8 conversion and shader recipe of the float32 softmax.
#include "compiler/ops/softmax.h"

#include <ingot/kernels.h>

#include <cmath>
#include <optional>
#include <vector>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/integer_result.h"
#include "compiler/ops/integer_softmax.h"
#include "compiler/ops/transpose.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "host/exact_math.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot {

Value softmax(Value x, std::int64_t axis, bool log) {
  require(x->element() == Type::kFloat32, "softmax is not supported on {}",
          to_string(x->element()));
  return x->graph->add(op::Softmax{resolve_axis(axis, x->rank()), log}, {x},
                       {x->element(), x->shape()});
}

Attributes op::Softmax::attributes() const { return {{"axis", axis}, {"log", log}}; }

bool op::Softmax::has_valid_type(const Node& node) const {
  return axis < node.rank() && node.has_type(Type::kFloat32, node.inputs[0]->shape());
}

void op::Softmax::lower(Lowering& to, const Node& node) const {
  auto params = lines_of<fb::SoftmaxT>(node.shape(), axis, axis + 1);
  params.log = log;
  to.add_step(node, kernels::softmax_f32, serialize_params(params), {to.access(node.inputs[0])},
              Precision::kRounds)
      .rows =
      split_items(node.inputs[0], node, params.outer, varying(params, &fb::SoftmaxT::outer));
}

std::optional<InputAxes> op::Softmax::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis != axis);
}

Value op::Softmax::before_transpose(const Transposed& input) const {
  return input.rebuild(Softmax{input.order[axis], log}, {input.source});
}

Value op::Softmax::to_integer(const Node& node, const IntegerResult& result) const {
  const Value x = int8_behind(node.inputs[0]);
  if (x == nullptr || log) return nullptr;
  std::vector<std::int32_t> powers(256);
  for (std::size_t below = 0; below < powers.size(); ++below) {
    const double power = exact::exp(-static_cast<double>(below) * scale_of(x->type).scale);
    powers[below] = static_cast<std::int32_t>(std::llround(power * INT32_MAX));
  }
  return result.clamped(integer_softmax(x, static_cast<std::int64_t>(axis), powers,
                                        result.arithmetic(x, {1 / result.output.scale})));
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& /*request*/, const fb::Softmax& p) {
  return Recipe{"softmax_f32",
                line_constants(p.outer(), p.count(), p.inner()) + Constants{{"kLog", p.log()}},
                tiles(p.outer(), p.count(), p.inner(), p.count(), 1), 3 * loop_of(p.count())};
}

}  // namespace ingot::spirv
