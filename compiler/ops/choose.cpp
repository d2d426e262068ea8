// The builder, lowering and shader recipe of the choice between two tensors.
#include "compiler/ops/choose.h"

#include <ingot/kernels.h>

#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "kernels/choose/choose_generated.h"

namespace ingot {

Value choose(Value condition, Value if_true, Value if_false) {
  if (if_true == if_false) return if_true;
  return condition->graph->add(op::Choose{}, {condition, if_true, if_false}, if_true->type);
}

bool op::Choose::has_valid_type(const Node& node) {
  return node.inputs[0]->element() == Type::kBool && node.inputs[0]->count() == 1 &&
         node.inputs[1]->has_type(node.element(), node.shape()) &&
         node.inputs[2]->has_type(node.element(), node.shape());
}

void op::Choose::lower(Lowering& to, const Node& node) {
  const fb::ChoiceT params{.bytes = static_cast<std::uint32_t>(node.type.bytes())};
  to.add_step(node, kernels::choose_bytes, serialize_params(params), to.inputs_of(node),
              Precision::kMoves);
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Choice& /*p*/) {
  return each_result(request, "choose", {});
}

}  // namespace ingot::spirv
