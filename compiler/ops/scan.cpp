// The builder, lowering and shader recipe of cumulative sums and products.
#include "compiler/ops/scan.h"

#include <optional>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/elementwise.h"
#include "compiler/program/kernels.h"
#include "compiler/program/lowering.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"
#include "format/write.h"
#include "kernels/scan/scan_generated.h"

namespace ingot {

Value cumulate(const Function& function, Value x, std::int64_t axis, ScanOptions options) {
  const Value wide = widened(x);
  require_kernel_for<fb::Scan>({{wide->element()}, wide->element()}, function.name);
  const op::Scan op{function, resolve_axis(axis, x->rank()), options.is_exclusive,
                    options.is_reversed};
  return cast(x->graph->add(op, {wide}, {wide->element(), x->shape()}), x->element());
}

Attributes op::Scan::attributes() const {
  return {function, {"axis", axis}, {"exclusive", is_exclusive}, {"reversed", is_reversed}};
}

bool op::Scan::has_valid_type(const Node& node) const {
  return axis < node.rank() && node.has_type(node.inputs[0]->element(), node.inputs[0]->shape());
}

void op::Scan::lower(Lowering& to, const Node& node) const {
  auto params = lines_of<fb::ScanT>(node.shape(), axis, axis + 1);
  params.is_exclusive = is_exclusive;
  params.is_reversed = is_reversed;
  to.add_step(node, kernel_for<fb::Scan>(node, function.name), serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kRounds);
}

std::optional<InputAxes> op::Scan::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis != axis);
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Scan& p) {
  return Recipe{"scan",
                line_constants(p.outer(), p.count(), p.inner()) +
                    Constants{{"kType", request.type_of_input()},
                              {"kOperation", operation_of(request)},
                              {"kIsExclusive", p.is_exclusive()},
                              {"kIsReversed", p.is_reversed()}},
                tiles(p.outer(), p.count(), p.inner(), p.count(), 1), loop_of(p.count())};
}

}  // namespace ingot::spirv
