// The type rule and lowering of pairwise coupling. It has no shader.
#include "compiler/ops/couple.h"

#include <ingot/kernels.h>

#include <optional>

#include "compiler/ir/parallel_axes.h"
#include "compiler/program/lowering.h"
#include "format/write.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot {

bool op::Couple::has_valid_type(const Node& node) const {
  const std::int64_t classes = node.shape().at(1);
  return node.inputs[0]->has_type(node.element(), {node.shape()[0], classes * (classes - 1) / 2});
}

void op::Couple::lower(Lowering& to, const Node& node) const {
  const fb::PairwiseCouplingT params{.rows = narrow(node.shape()[0]),
                                     .classes = narrow(node.shape()[1])};
  to.add_step(node, kernels::softmax_pairs_f32, serialize_params(params),
              {to.access(node.inputs[0])}, Precision::kRounds);
}

std::optional<InputAxes> op::Couple::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(!result.is_last());
}

}  // namespace ingot
