// The builder and lowering of the int8 log-softmax. It has no shader.
#include "compiler/ops/integer_log_softmax.h"

#include <ingot/kernels.h>

#include <optional>
#include <vector>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ir/shapes.h"
#include "compiler/ops/lookup.h"
#include "compiler/program/lowering.h"
#include "format/write.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot {

Value integer_log_softmax(Value x, const std::vector<std::int32_t>& powers,
                          const std::vector<std::int32_t>& exponents) {
  require_int8(x);
  resolve_axis(-1, x->rank());
  Values inputs{x};
  for (const auto* table : {&powers, &exponents})
    inputs.push_back(x->graph->add_constant(Tensor::of({std::ssize(*table)}, *table)));
  return x->graph->add(op::IntegerLogSoftmax{}, inputs, {Type::kInt8, x->shape()});
}

bool op::IntegerLogSoftmax::has_valid_type(const Node& node) const {
  return node.has_type(Type::kInt8, node.inputs[0]->shape());
}

void op::IntegerLogSoftmax::lower(Lowering& to, const Node& node) const {
  const fb::QuantizedLogSoftmaxT params{.lines = narrow(node.count() / node.shape().back()),
                                        .count = narrow(node.shape().back())};
  to.add_step(node, kernels::softmax_log_i8, serialize_params(params), to.inputs_of(node),
              Precision::kMoves);
}

std::optional<InputAxes> op::IntegerLogSoftmax::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(!result.is_last());
}

}  // namespace ingot
