// The builders, lowering and shader recipe of scatter.
#include "compiler/ops/scatter.h"

#include <algorithm>
#include <optional>

#include "compiler/ir/input_use.h"
#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/concat.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/indices.h"
#include "compiler/ops/slice.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "format/write.h"
#include "kernels/scatter/scatter_generated.h"

namespace ingot {
namespace {

const Kernel& scatter_kernel(const Function& combine, Type type) {
  if (combine == op::Scatter().combine) type = bits_of(type);
  return kernel_for<fb::Scatter>({{type}, type}, combine.name);
}

Value add_scatter(Value table, Value indices, Value updates, const Function* combine,
                  op::Scatter op) {
  const Type type = table->element();
  require(updates->element() == type, "its updates are {}, and its table is {}",
          to_string(updates->element()), to_string(type));
  if (updates->count() == 0) return table;
  require(table->count() != 0, "every index is out of range of the empty table {}",
          to_string(table->shape()));
  if (combine != nullptr) {
    table = widened(table);
    op.combine = *combine;
  }
  scatter_kernel(op.combine, table->element());  // Called only to throw for an unsupported type.
  const Values inputs{table, cast(as_indices(indices), Type::kInt64),
                      cast(updates, table->element())};
  return cast(table->graph->add(op, inputs, table->type.moved_to(table->shape())), type);
}

}  // namespace

Value scatter_nd(Value table, Value indices, Value updates, const Function* combine, bool wraps) {
  const std::int64_t depth = indices->rank() != 0 ? indices->shape().back() : 0;
  require(depth >= 1 && depth <= std::min<std::int64_t>(std::ssize(table->shape()), kMaxRank),
          "the indices {} do not fit the table {}", to_string(indices->shape()),
          to_string(table->shape()));
  Shape expected = extents_between(indices->shape(), 0, indices->rank() - 1);
  expected.insert(expected.end(), table->shape().begin() + depth, table->shape().end());
  require(updates->shape() == expected, "its updates are {}, and its indices ask for {}",
          to_string(updates->shape()), to_string(expected));
  return add_scatter(table, indices, updates, combine,
                     {.depth = static_cast<std::size_t>(depth), .wraps = wraps});
}

Value scatter_elements(Value table, Value indices, Value updates, std::int64_t axis,
                       const Function* combine) {
  require(table->rank() == indices->rank() && updates->shape() == indices->shape(),
          "the table {}, the indices {} and the updates {} do not fit", to_string(table->shape()),
          to_string(indices->shape()), to_string(updates->shape()));
  const std::size_t at = resolve_axis(axis, table->rank());
  // On the other axes, the indices may cover only the start of the table.
  for (std::size_t other = 0; other < table->rank(); ++other) {
    const std::int64_t covered = indices->shape()[other];
    if (other == at || covered == table->shape()[other]) continue;
    const Value start =
        scatter_elements(slice(table, other, 0, covered), indices, updates, axis, combine);
    return concat({start, slice(table, other, covered, table->shape()[other] - covered)},
                  static_cast<std::int64_t>(other));
  }
  return add_scatter(table, indices, updates, combine, {.axis = at, .per_element = true});
}

Attributes op::Scatter::attributes() const {
  return {
      combine, {"axis", axis}, {"depth", depth}, {"per_element", per_element}, {"wraps", wraps}};
}

bool op::Scatter::has_valid_type(const Node& node) const {
  return node.has_type(node.inputs.at(2)->element(), node.inputs[0]->shape());
}

void op::Scatter::lower(Lowering& to, const Node& node) const {
  const Shape& shape = node.shape();
  fb::ScatterT params{.outer = narrow(count_between(shape, 0, axis)),
                      .inner = narrow(count_between(shape, axis + depth, shape.size())),
                      .per_element = per_element,
                      .wraps = wraps};
  params.count = narrow(node.inputs[2]->count()) / (params.outer * params.inner);
  for (std::size_t i = 0; i < depth; ++i) params.extents.push_back(narrow(shape[axis + i]));
  Operands inputs = to.inputs_of(node);
  inputs.resize(3);
  Step& step = to.add_step(node, scatter_kernel(combine, node.element()), serialize_params(params),
                           std::move(inputs), combine.precision);
  step.is_vetted = node.inputs.size() > 3;
  if (step.is_vetted) step.kept = {to.access(node.inputs[3])};
  takes_indices(step, std::ranges::min(params.extents));
}

std::optional<InputAxes> op::Scatter::parallel_axes(const ResultAxis& result) const {
  if (per_element) return result.same_axis_if(result.axis != axis, 3);
  if (result.axis < axis + depth) return std::nullopt;
  return InputAxes{
      result.axis, {}, result.node.inputs[2]->rank() - (result.node.rank() - result.axis)};
}

bool op::Scatter::note_use(const Node& node, std::size_t input, InputUse& use) const {
  if (input == 1) use.add_table(node.inputs[0], axis, depth);
  return input == 0;
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Scatter& p) {
  return each_result(
      request, "scatter",
      extents_of(*p.extents()) +
          Constants{{"kType", request.type_of_input()},
                    {"kOperation", operation_of(request)},
                    {"kRows", request.footprint.output.elements.value() / p.outer() / p.inner()},
                    {"kCount", p.count()},
                    {"kInner", p.inner()},
                    {"kPerElement", p.per_element()},
                    {"kWraps", p.wraps()}},
      loop_of(p.count()));
}

}  // namespace ingot::spirv
